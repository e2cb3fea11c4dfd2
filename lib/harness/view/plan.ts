import { isDirectoryEntry } from '../../base/files/paths.ts'
import type { Folder } from './survey.ts'

/** bubblewrap's time grows with the square of its mounts, and a nested one pays for them again. */
const MOST_MOUNTS = 200

/** What a mount costs, in copied files, while there are few. */
const MOUNT_COST = 12

/** A masked file shows its name and reads as empty, which is worth many copies to avoid. */
const FILE_MASK_WEIGHT = 16

/** For each folder: whether it is the real one, mounted read-only, or a copy in the stage. */
export interface Plan {
  mounted: Set<Folder>
  mounts: number
}

/** The cheapest mix of mounts and copies that shows the surveyed folders. */
export function planLayout(root: Folder): Plan {
  for (let mountCost = MOUNT_COST; ; mountCost *= 2) {
    const plan: Plan = { mounted: new Set(), mounts: 0 }
    follow(price(root, mountCost), false, plan)
    if (plan.mounts <= MOST_MOUNTS || plan.mounted.size === 0) return plan
  }
}

/** The least cost of a folder and all below it, for each way of showing the folder itself. */
interface Price {
  folder: Folder
  copied: number
  mounted: number
  /** What it costs to show this folder in the other way than its parent. */
  switching: number
  children: Price[]
}

function price(folder: Folder, mountCost: number): Price {
  const children = folder.folders.map((child) => price(child, mountCost))
  let copied = 1 + folder.files.length + folder.links.length
  let mounted = folder.isMountable ? 0 : Number.POSITIVE_INFINITY
  for (const path of folder.maskable) {
    mounted += mountCost * (isDirectoryEntry(path) ? 1 : FILE_MASK_WEIGHT)
  }
  for (const child of children) {
    copied += Math.min(child.copied, child.mounted + mountCost)
    mounted += Math.min(child.mounted, child.copied + mountCost)
  }
  return { folder, copied, mounted, switching: mountCost, children }
}

function follow(price: Price, isParentMounted: boolean, plan: Plan): void {
  const { folder, copied, mounted, switching, children } = price
  const isMounted = isParentMounted ? mounted <= copied + switching : mounted + switching < copied
  if (isMounted !== isParentMounted) plan.mounts += 1
  if (isMounted) {
    plan.mounted.add(folder)
    plan.mounts += folder.maskable.length
  }
  for (const child of children) follow(child, isMounted, plan)
}

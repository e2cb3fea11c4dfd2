import * as fs from 'node:fs'
import { join } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { mayAccess, statIfPresent } from '../../base/files.ts'
import { foldersAbove, withoutSlash } from '../../base/paths.ts'
import { type Mount, readOnly } from '../../kernel/bubblewrap/mounts.ts'
import type { Scratch } from '../../kernel/scratch.ts'

/** Up to this size, copying a file is cheaper than a mount. */
const LARGEST_COPY = 2 ** 20

export interface MountPoint {
  path: string
  isFolder: boolean
}

/**
 * Makes sure that the read-only worktree has each mount point, without ever making one in the real
 * tree: a folder that lacks one is replaced by a replica that has it.
 */
export function provideMountPoints(root: string, points: MountPoint[], scratch: Scratch): Mount[] {
  const statOf = (path: string) => statIfPresent(join(root, withoutSlash(path)))
  const missing = points.filter(
    ({ path, isFolder }) => !statOf(path)?.[isFolder ? 'isDirectory' : 'isFile'](),
  )
  const nearestFolder = ({ path }: MountPoint) =>
    foldersAbove(path).find((above) => statOf(above)?.isDirectory()) ?? ''

  // Outer folders first, so that a replica replaces the mount that an outer one makes of its folder.
  const groups = [...groupBy(missing, nearestFolder)].sort(
    ([left], [right]) => left.length - right.length,
  )
  return groups.flatMap(([folder, lacking]) => {
    const replica = scratch.folder('replica')
    for (const { path, isFolder } of lacking) {
      const place = join(replica, path.slice(folder.length))
      fs.mkdirSync(isFolder ? place : join(place, '..'), { recursive: true })
      if (!isFolder) fs.writeFileSync(place, '')
    }
    return replicate(withoutSlash(join(root, folder)), replica)
  })
}

function replicate(folder: string, replica: string): Mount[] {
  const mounts = [readOnly(replica, folder)]
  for (const name of fs.readdirSync(folder)) {
    const [real, copy] = [join(folder, name), join(replica, name)]
    const stats = statIfPresent(real)
    if (!stats || statIfPresent(copy)) continue
    if (stats.isSymbolicLink()) {
      fs.symlinkSync(fs.readlinkSync(real), copy)
    } else if (stats.isFile() && stats.size <= LARGEST_COPY && mayAccess(real, 'read')) {
      fs.cpSync(real, copy, { preserveTimestamps: true })
    } else {
      if (stats.isDirectory()) fs.mkdirSync(copy)
      else fs.writeFileSync(copy, '')
      mounts.push(readOnly(real))
    }
  }
  return mounts
}

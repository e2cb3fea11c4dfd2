import { mkdirSync } from 'node:fs'
import type { GrantEntry } from '#schemas/grant'
import { unlessMissing } from '../../base/files/files.ts'
import { isDirectoryEntry, withoutSlash } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { MIB } from '../../base/files/sizes.ts'
import { chosenConfinement } from '../../base/programs/confinement.ts'
import { type Mount, readOnly, writable } from '../../kernel/sandbox/mounts.ts'
import { EMPTY_FILE, type Item, readItem, writeItem } from './items.ts'
import { planLayout } from './layout.ts'
import type { Folder } from './scan.ts'
import { takeSnapshot } from './snapshot.ts'

/** A larger file is mounted read-only instead of being copied, because copies are held in memory. */
const LARGEST_COPY = { ro: 8 * MIB, rw: 1024 * MIB }

/** The private folder that a sandboxed program sees in the worktree's place. */
export interface Stage {
  path: string
  mounts: Mount[]
  /** Each file and link as it was laid out. The audit compares the stage with this. */
  items: Map<string, Item>
}

export function buildStage(
  root: string,
  rootFolder: Folder,
  scratch: Scratch,
  isBrief: boolean,
): Stage {
  // Where no folder can be made read-only, all are in the stage, so that the audit sees a write.
  const mounted = chosenConfinement().hasMounts ? planLayout(rootFolder).mounted : new Set<Folder>()
  const snapshot = takeSnapshot(root, [...mounted], scratch, isBrief)
  const stage: Stage = { path: scratch.folder('view'), mounts: [], items: new Map() }
  const real = (path: string) => withoutSlash(`${root}/${path}`)
  const staged = (path: string) => withoutSlash(`${stage.path}/${path}`)
  const place = (path: string, item: Item) => {
    writeItem(staged(path), item)
    stage.items.set(path, item)
  }

  // An editor's temporary file may be gone since the scan.
  const readIfStillThere = (path: string, limit?: number) =>
    unlessMissing(() => readItem(real(path), limit))

  const copyFile = ({ path, level }: GrantEntry) => {
    if (level === 'names') return place(path, EMPTY_FILE)
    const item = readIfStillThere(path, LARGEST_COPY[level === 'ro' ? 'ro' : 'rw'])
    if (!item) return
    if (item.kind !== 'special') return place(path, item)
    place(path, EMPTY_FILE)
    stage.mounts.push(readOnly(real(path)))
  }

  const copyFolder = ({ files, links, runtime }: Folder) => {
    for (const file of files) copyFile(file)
    for (const link of links) {
      const item = readIfStillThere(link)
      if (item) place(link, item)
    }
    for (const { path, isFolder } of runtime) {
      if (isFolder) mkdirSync(staged(path))
      else place(path, EMPTY_FILE)
    }
  }

  const unlessGone = (mount: Mount): Mount => ({ ...mount, mayVanish: true })
  const mask = (path: string) =>
    unlessGone(
      isDirectoryEntry(path)
        ? { kind: 'empty', at: real(path) }
        : readOnly(scratch.file('mask', ''), real(path)),
    )

  const mountFolder = (path: string) =>
    snapshot ? readOnly(`${snapshot}/${path}`, real(path)) : unlessGone(readOnly(real(path)))

  const layOut = (folder: Folder, isParentMounted: boolean) => {
    const { path } = folder
    const isMounted = mounted.has(folder)
    if (!isMounted || !isParentMounted) mkdirSync(staged(path), { recursive: true })
    if (isMounted !== isParentMounted) {
      stage.mounts.push(isMounted ? mountFolder(path) : writable(staged(path), real(path)))
    }
    if (!isMounted) copyFolder(folder)
    else if (!snapshot) stage.mounts.push(...folder.maskable.map(mask))
    for (const child of folder.folders) layOut(child, isMounted)
  }

  layOut(rootFolder, true)
  return stage
}

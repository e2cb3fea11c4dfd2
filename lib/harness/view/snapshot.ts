/**
 * Copies the read-only folders of a view. The real folder, if mounted, would also show a file that the
 * user saves there during the round, such as a new `.env`.
 */
import { lstatSync, mkdirSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs'
import { sum } from '../../base/collections.ts'
import { copyToNewFile, unlessMissing } from '../../base/files/files.ts'
import { withoutSlash } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { MIB } from '../../base/files/sizes.ts'
import type { Folder } from './scan.ts'

/** Copying a file and removing it again takes about 0.1 ms, so these cost 0.05 and 2 seconds. */
const MOST_FILES = { brief: 500, long: 20_000 }
const MOST_BYTES = { brief: 32 * MIB, long: 512 * MIB }

/** Gives a folder that has `folders` at their project paths, or undefined if they are too large to copy. */
export function takeSnapshot(
  root: string,
  folders: Folder[],
  scratch: Scratch,
  isBrief: boolean,
): string | undefined {
  const duration = isBrief ? 'brief' : 'long'
  if (sum(folders.map(({ files }) => files.length)) > MOST_FILES[duration]) return undefined
  const files = folders.flatMap((folder) => folder.files)
  const sizeOf = (path: string) =>
    lstatSync(`${root}/${path}`, { throwIfNoEntry: false })?.size ?? 0
  if (sum(files.map(({ path }) => sizeOf(path))) > MOST_BYTES[duration]) return undefined

  const snapshot = scratch.folder('snapshot')
  for (const folder of folders) copyFolder(root, snapshot, folder)
  return snapshot
}

function copyFolder(root: string, snapshot: string, folder: Folder): void {
  const copyOf = (path: string) => withoutSlash(`${snapshot}/${path}`)
  for (const { path } of [folder, ...folder.folders]) mkdirSync(copyOf(path), { recursive: true })
  // An editor's temporary file may be gone since the scan.
  for (const { path } of folder.files) {
    unlessMissing(() => copyToNewFile(`${root}/${path}`, copyOf(path)))
  }
  for (const path of folder.links) {
    unlessMissing(() => symlinkSync(readlinkSync(`${root}/${path}`), copyOf(path)))
  }
  // A mount point cannot be made inside a read-only mount.
  for (const { path, isFolder } of folder.runtime) {
    if (isFolder) mkdirSync(copyOf(path), { recursive: true })
    else writeFileSync(copyOf(path), '')
  }
}

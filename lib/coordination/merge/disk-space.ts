import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { Refusal } from '../../base/errors/refusal.ts'
import { describeLackOfSpace } from '../../base/files/disk-space.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import type { TrackedChange } from '../../base/git/diff.ts'
import { sumObjectSizes } from '../../base/git/objects.ts'

/** The minimum disk space that a file or folder uses. */
const BLOCK_BYTES = 4096

/** On a full disk, Git stops partway through writing the files of a fast-forward. */
export async function checkDiskSpaceForMerge(
  gitFolder: string,
  root: string,
  changes: TrackedChange[],
): Promise<Refusal | undefined> {
  const written = changes.filter(({ change }) => change !== 'deleted')
  const paths = written.map(({ path }) => path)
  const contentBytes = await sumObjectSizes(
    root,
    written.map(({ object }) => object),
  )
  const files = paths.length + new Set(paths.flatMap(foldersAbove)).size
  // Git writes one new index for the fast-forward, and another if Issues are closed.
  const indexBytes = statSync(join(gitFolder, 'index'), { throwIfNoEntry: false })?.size ?? 0
  return describeLackOfSpace(root, {
    bytes: contentBytes + files * BLOCK_BYTES + 2 * indexBytes,
    files,
  })
}

/** On a full disk, Git's merge stops with some of its files written and no note of which. */
import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Merging } from '#schemas/task'
import type { Refusal } from '../../base/errors/refusal.ts'
import { lackOfRoom } from '../../base/files/disk-space.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import { overwriteFromIndex } from '../../base/git/checkout.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { sumObjectSizes } from '../../base/git/objects.ts'
import type { Project } from '../../base/project/project.ts'

/** The least that a file or a folder takes. */
const BLOCK_BYTES = 4096

export async function checkDiskSpaceForMerge(
  { root, gitFolder }: Project,
  checked: string,
): Promise<Refusal | undefined> {
  const written = (await diffTrees(root, 'HEAD', checked)).filter(
    ({ change }) => change !== 'deleted',
  )
  const paths = written.map(({ path }) => path)
  const contentBytes = await sumObjectSizes(
    root,
    written.map(({ object }) => object),
  )
  const files = paths.length + new Set(paths.flatMap(foldersAbove)).size
  // Git writes a new index beside the old one, and a second to commit the log.
  const indexBytes = statSync(join(gitFolder, 'index'), { throwIfNoEntry: false })?.size ?? 0
  return lackOfRoom(root, { bytes: contentBytes + files * BLOCK_BYTES + 2 * indexBytes, files })
}

/** Takes back what such a merge has written. The checkout was clean a moment ago. */
export async function undoPartialCheckout(
  root: string,
  { before, checked }: Merging,
): Promise<void> {
  const changes = await diffTrees(root, before, checked)
  const added = changes.flatMap(({ path, change }) => (change === 'added' ? path : []))
  const existing = changes.flatMap(({ path, change }) => (change === 'added' ? [] : path))
  // The new files go first, which makes room for the old ones.
  for (const file of added.map((path) => join(root, path))) {
    if (statIfPresent(file)?.isDirectory() === false) rmSync(file)
  }
  await overwriteFromIndex(root, existing)
}

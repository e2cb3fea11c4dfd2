/** On a full disk, `git merge` stops partway and does not record which files it has written. */
import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Merging } from '#schemas/task'
import type { Refusal } from '../../base/errors/refusal.ts'
import { describeLackOfSpace } from '../../base/files/disk-space.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import { overwriteFromIndex } from '../../base/git/checkout.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { sumObjectSizes } from '../../base/git/objects.ts'
import type { Project } from '../../base/project/project.ts'

/** The minimum disk space that a file or folder uses. */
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
  // Git writes one new index for the merge, and another to commit the decision log.
  const indexBytes = statSync(join(gitFolder, 'index'), { throwIfNoEntry: false })?.size ?? 0
  return describeLackOfSpace(root, {
    bytes: contentBytes + files * BLOCK_BYTES + 2 * indexBytes,
    files,
  })
}

/**
 * Reverts the files that such a merge wrote. No user edit is lost, because the checkout was clean
 * just before.
 */
export async function undoPartialCheckout(
  root: string,
  { before, checked }: Merging,
): Promise<void> {
  const changes = await diffTrees(root, before, checked)
  const added = changes.flatMap(({ path, change }) => (change === 'added' ? path : []))
  const existing = changes.flatMap(({ path, change }) => (change === 'added' ? [] : path))
  // Delete the added files first, to free space for restoring the others.
  for (const file of added.map((path) => join(root, path))) {
    if (statIfPresent(file)?.isDirectory() === false) rmSync(file)
  }
  await overwriteFromIndex(root, existing)
}

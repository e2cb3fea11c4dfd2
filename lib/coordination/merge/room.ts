/** On a full disk, Git's merge stops with some of its files written and no note of which. */
import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Merging } from '#schemas/task'
import type { Refusal } from '../../base/errors/refusal.ts'
import { lackOfRoom } from '../../base/files/disk-space.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import { git, gitList } from '../../base/git/run.ts'
import type { Project } from '../../base/project/project.ts'

/** The least that a file or a folder takes. */
const BLOCK = 4096

export async function lackOfRoomToMerge(
  { root, gitFolder }: Project,
  checked: string,
): Promise<Refusal | undefined> {
  const fields = await gitList(root, ['diff-tree', '-r', '-z', '--diff-filter=d', 'HEAD', checked])
  const paths = fields.filter((_, index) => index % 2 === 1)
  const objects = fields.filter((_, index) => index % 2 === 0).map((line) => line.split(' ')[3])
  const sizes = await git(root, ['cat-file', '--batch-check=%(objectsize)'], {
    input: objects.map((object) => `${object}\n`).join(''),
  })
  const content = sizes.split('\n').reduce((sum, size) => sum + (Number(size) || 0), 0)
  const files = paths.length + new Set(paths.flatMap(foldersAbove)).size
  // Git writes a new index beside the old one, and a second to commit the log.
  const index = statSync(join(gitFolder, 'index'), { throwIfNoEntry: false })?.size ?? 0
  return lackOfRoom(root, { bytes: content + files * BLOCK + 2 * index, files })
}

/** Takes back what such a merge has written. The checkout was clean a moment ago. */
export async function dropHalfWritten(root: string, { before, checked }: Merging): Promise<void> {
  const differing = (filter: string) =>
    gitList(root, ['diff-tree', '-r', '-z', '--name-only', filter, before, checked])
  // The new files go first, which makes room for the old ones.
  for (const file of (await differing('--diff-filter=A')).map((path) => join(root, path))) {
    if (statIfPresent(file)?.isDirectory() === false) rmSync(file)
  }
  const input = (await differing('--diff-filter=a')).map((path) => `${path}\0`).join('')
  await git(root, ['checkout-index', '--force', '--quiet', '-z', '--stdin'], { input })
}

/** The ways in which what Git has staged can be other than what the checks read on disk. */

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { digestOfFile } from '../../base/files/digest.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { exportIndexFiles } from '../../base/git/checkout.ts'
import { diffTrackedFiles, type TrackedChange } from '../../base/git/diff.ts'
import { listHiddenEdits } from '../../base/git/hidden-edits.ts'
import { hashUnfilteredFiles, SUBMODULE_MODE } from '../../base/git/objects.ts'
import type { PrivateIndex } from '../../base/git/private-index.ts'
import { listRegisteredSubmodules } from '../../base/git/submodules.ts'
import { isOutsideProject } from '../../base/project/subfolder.ts'
import { listed } from '../../base/text/text.ts'

const DIFFERENCES = [
  {
    // Such an edit is often a local setting or a secret, so it is not committed unasked.
    find: listHiddenEdits,
    cause: 'skip-worktree or assume-unchanged hides an edit of',
    remedy:
      'Unmark each file with: git update-index --no-skip-worktree FILE && git update-index --no-assume-unchanged FILE. Undo the edit if it must not be committed, then deliver again.',
  },
  {
    find: findFilteredFiles,
    cause: 'a Git filter rewrites',
    remedy:
      'Apply the filter to the files yourself, or take it off them in .gitattributes, then deliver again.',
  },
  {
    find: findUnstageablePaths,
    cause: 'a commit cannot hold the uncommitted work in',
    remedy: 'Commit or discard the changes inside each submodule, then deliver again.',
  },
  {
    find: findNestedRepositories,
    cause: 'a commit would hold none of the files of the nested repository',
    remedy: 'Delete its .git, ignore it, or register it with: git submodule add',
  },
]

export async function findStagingMismatch(
  index: PrivateIndex,
  entries: TrackedChange[],
): Promise<Refusal | undefined> {
  for (const { find, cause, remedy } of DIFFERENCES) {
    const paths = await find(index, entries)
    if (paths.length === 0) continue
    return new Refusal({
      code: 'staged_unvalidated',
      reason: 'decision',
      explanation: 'a delivery holds exactly what was validated',
      detail: `the commit would differ from what was validated: ${cause} ${listed(paths)}`,
      remedy,
    })
  }
  return undefined
}

/** A file is kept if Git stores its bytes, or gives them back on checkout, as Git LFS does. */
async function findFilteredFiles(index: PrivateIndex, entries: TrackedChange[]): Promise<string[]> {
  const onDisk = (path: string) => join(index.root, path)
  const files = entries.filter(
    ({ path, change }) =>
      change !== 'deleted' && !isOutsideProject(path) && statIfPresent(onDisk(path))?.isFile(),
  )
  const objects = await hashUnfilteredFiles(
    index.root,
    files.map(({ path }) => path),
  )
  const converted = files.flatMap(({ path, object }, position) =>
    object === objects[position] ? [] : path,
  )
  if (converted.length === 0) return []

  const checkout = index.scratch.folder('checkout')
  await exportIndexFiles(index, converted, checkout)
  return converted.filter((path) => !differsOnlyInLineEnds(onDisk(path), join(checkout, path)))
}

async function findUnstageablePaths(index: PrivateIndex): Promise<string[]> {
  return (await diffTrackedFiles(index)).map(({ path }) => path)
}

async function findNestedRepositories(
  index: PrivateIndex,
  entries: TrackedChange[],
): Promise<string[]> {
  const links = entries.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ path }) => path)
  if (links.length === 0) return []
  const registered = await listRegisteredSubmodules(index.root)
  return links.filter((path) => !registered.includes(path))
}

function differsOnlyInLineEnds(left: string, right: string): boolean {
  const textOf = (file: string) => readFileSync(file, 'latin1').replaceAll('\r\n', '\n')
  return digestOfFile(left) === digestOfFile(right) || textOf(left) === textOf(right)
}

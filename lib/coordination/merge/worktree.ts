/** The private worktree in which a merge commit is made and checked. It holds nobody's work. */

import { randomBytes } from 'node:crypto'
import { mkdirSync, readlinkSync, symlinkSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { Merging, TaskRecord } from '#schemas/task'
import { listIfPresent, statIfPresent } from '../../base/files/files.ts'
import { isWithin, nameOf, parentOf, withoutSlash } from '../../base/files/paths.ts'
import { listIgnoredEntries } from '../../base/git/list-files.ts'
import { fillSubmodules } from '../../base/git/submodules.ts'
import {
  addDetachedWorktree,
  listOtherWorktrees,
  removeWorktree,
} from '../../base/git/worktrees.ts'
import { runProgram } from '../../base/process/run.ts'
import type { Project } from '../../base/project/project.ts'
import { removeSandboxFolder } from '../../kernel/bubblewrap/scratch.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import { isValidation } from './check-list.ts'

const CONCORDES_OWN = /^\.(?:concorde|claude)\//

/** The primary checkout's build output and caches come from other code than the merged one. */
const BUILD_OUTPUT = /^(?:dist|build|out|target|coverage|__pycache__|\..*cache|\.next|\.tox)$/

/** The worktree lies beside the task's, so that it can share that one's files by hard links. */
export function newWorktreeSuffix(): string {
  return `_merge-${randomBytes(3).toString('hex')}`
}

export function mergeWorktreePath({ worktree }: TaskRecord, { worktree_suffix }: Merging): string {
  if (!worktree_suffix) throw new TypeError('a merge that 0.1.0 began has no worktree')
  return worktree + worktree_suffix
}

/** Checks out `commit` with what the delivery's checks had: submodules, and the task's ignored files. Returns the folder. */
export async function createMergeWorktree(
  project: Project,
  record: TaskRecord,
  merging: Merging,
  commit: string,
): Promise<string> {
  const folder = mergeWorktreePath(record, merging)
  await addDetachedWorktree(project.root, folder, commit)
  // A submodule's commit may exist only in the task's clone, or only in the primary checkout's.
  for (const source of [record.worktree, project.root]) await fillSubmodules(source, folder)
  const paths = isWorktree(record.worktree)
    ? await listBorrowable(project, record.worktree, folder)
    : []
  if (paths.length === 0) return folder
  // Hard links are quick, but a --check has no sandbox and could write through them.
  const how = merging.checks.every(isValidation) ? '--link' : '--reflink=auto'
  // A file that cannot be copied is left out. If a check needs it, that check says so.
  await runProgram(
    ['xargs', '-0', 'cp', '-a', how, '--no-clobber', '--parents', '-t', folder, '--'],
    {
      cwd: record.worktree,
      input: paths.join('\0'),
    },
  )
  return folder
}

/**
 * A `--check` command has no sandbox to mount the primary checkout's installed packages and settings,
 * so it gets links to them.
 */
export async function linkIgnoredFiles(project: Project, folder: string): Promise<void> {
  for (const path of await listBorrowable(project, project.root, folder)) {
    if (!BUILD_OUTPUT.test(nameOf(path))) link(join(project.root, path), join(folder, path), true)
  }
}

export async function removeMergeWorktree(root: string, folder: string): Promise<void> {
  removeSandboxFolder(folder)
  await removeWorktree(root, folder, { evenIfLocked: true, ignoreRefusal: true })
}

/** What Git ignores in the checkout `source`, and `folder` has a place for. */
async function listBorrowable(project: Project, source: string, folder: string): Promise<string[]> {
  const worktrees = listOtherWorktrees(project)
    .filter((worktree) => worktree !== source && isWithin(worktree, source))
    .map((worktree) => relative(source, worktree))
  return [...(await listIgnoredEntries(source))]
    .filter((path) => !CONCORDES_OWN.test(path))
    .map(withoutSlash)
    .filter((path) => !worktrees.some((worktree) => isWithin(worktree, path)))
    .filter((path) => isRealFolder(folder, parentOf(path)) && !statIfPresent(join(folder, path)))
}

/**
 * A folder becomes a folder of links, so that Git still ignores it. A link in it is copied as it is,
 * so a workspace package in `node_modules` leads to the merged code.
 */
function link(original: string, path: string, isTop = false): void {
  const stats = statIfPresent(original)
  // Git lists a folder of ignored files both whole and file by file.
  if (!stats || statIfPresent(path)) return
  if (stats.isDirectory() && (isTop || nameOf(path).startsWith('@'))) {
    mkdirSync(path)
    for (const { name } of listIfPresent(original)) link(join(original, name), join(path, name))
  } else symlinkSync(stats.isSymbolicLink() && !isTop ? readlinkSync(original) : original, path)
}

/** Below a symbolic link that the merged commit holds, a file would land outside the worktree. */
function isRealFolder(root: string, folder: string): boolean {
  if (folder === '') return true
  const path = withoutSlash(folder)
  return (
    isRealFolder(root, parentOf(path)) && statIfPresent(join(root, path))?.isDirectory() === true
  )
}

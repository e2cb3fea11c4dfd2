/** Gives the merge's private worktree the files that Git ignores and that checks may need. */
import { mkdirSync, readlinkSync, symlinkSync } from 'node:fs'
import { join, relative } from 'node:path'
import { listIfPresent, mayAccess, statIfPresent } from '../../base/files/files.ts'
import { isWithin, nameOf, parentOf, withoutSlash } from '../../base/files/paths.ts'
import { MIB } from '../../base/files/sizes.ts'
import { listIgnoredEntries } from '../../base/git/list-files.ts'
import { listWorktreeTops } from '../../base/git/worktrees.ts'
import { runProgram } from '../../base/process/run.ts'
import type { Project } from '../../base/project/project.ts'

const CONCORDES_OWN = /^\.(?:concorde|claude)\//

/** These are large and can be installed again, so they are shared. All else is copied, since a check may write it. */
const PACKAGES = /(?:^|\/)(?:node_modules|\.?venv)$/

/** Built from other code than the merged one, it could let a broken merge pass. */
const BUILD_OUTPUT =
  /(?:^|\/)(?:dist|build|out|target|coverage|__pycache__|\.[^/]*cache|\.next|\.tox)(?:\/|$)|\.tsbuildinfo$/

/** A larger ignored file or folder is left out. */
const MAX_COPIED_BYTES = 256 * MIB
const BLOCK_BYTES = 4096

/** `isSameCode` says that the merge adds nothing to the task's code, so that its build output still holds. */
export async function copyFromTask(
  project: Project,
  worktree: string,
  folder: string,
  isSameCode: boolean,
) {
  const paths = (await listBorrowable(project, worktree, folder)).filter(
    (path) => isSameCode || !BUILD_OUTPUT.test(path),
  )
  await copyPaths(
    worktree,
    folder,
    paths.filter((path) => PACKAGES.test(path)),
    '--link',
  )
  await copySmallFiles(worktree, folder, paths)
}

/** For a merge driver or a `--check` command that has no sandbox, which could mount the primary checkout's packages. */
export async function borrowFromPrimary(project: Project, folder: string): Promise<void> {
  const { root } = project
  const paths = (await listBorrowable(project, root, folder)).filter(
    (path) => !BUILD_OUTPUT.test(path),
  )
  for (const path of paths.filter((each) => PACKAGES.test(each))) {
    linkPackages(join(root, path), join(folder, path), true)
  }
  await copySmallFiles(root, folder, paths)
}

/** What Git ignores in the checkout `source`, and `folder` has a place for. */
async function listBorrowable(project: Project, source: string, folder: string): Promise<string[]> {
  const worktrees = listWorktreeTops(project)
    .filter((worktree) => worktree !== source && isWithin(worktree, source))
    .map((worktree) => relative(source, worktree))
  return [...(await listIgnoredEntries(source))]
    .filter((path) => !CONCORDES_OWN.test(path))
    .map(withoutSlash)
    .filter((path) => !worktrees.some((worktree) => isWithin(worktree, path)))
    .filter((path) => isRealFolder(folder, parentOf(path)) && isVacant(join(folder, path)))
}

/** A test runner leaves a `node_modules` with only its cache in a worktree that has no packages. */
function isVacant(path: string): boolean {
  const stats = statIfPresent(path)
  if (!stats) return true
  const isPackageFolder = nameOf(path) === 'node_modules' && stats.isDirectory()
  return isPackageFolder && listIfPresent(path).every(({ name }) => name.startsWith('.'))
}

function copySmallFiles(source: string, folder: string, paths: string[]): Promise<void> {
  const small = paths.filter(
    (path) => !PACKAGES.test(path) && bytesLeft(join(source, path), MAX_COPIED_BYTES) >= 0,
  )
  return copyPaths(source, folder, small, '--reflink=auto')
}

/** A file that cannot be copied is left out. If a check needs it, that check says so. */
async function copyPaths(source: string, folder: string, paths: string[], how: string) {
  if (paths.length === 0) return
  const copy = ['cp', '-a', how, '--no-clobber', '--parents', '-t', folder, '--']
  await runProgram(['xargs', '-0', ...copy], { cwd: source, input: paths.join('\0') })
}

/** Takes the size of `path` from `budget`, and stops looking once that is used up. */
function bytesLeft(path: string, budget: number): number {
  const stats = statIfPresent(path)
  let left = budget - (stats?.size ?? 0) - BLOCK_BYTES
  if (!stats?.isDirectory() || !mayAccess(path, 'read')) return left
  for (const { name } of listIfPresent(path)) {
    if (left < 0) break
    left = bytesLeft(join(path, name), left)
  }
  return left
}

/**
 * Makes a folder of links, which Git still ignores. A link in the original is copied as it is, so a
 * workspace package in `node_modules` leads to the merged code.
 */
function linkPackages(original: string, path: string, isTop = false): void {
  const stats = statIfPresent(original)
  if (stats?.isDirectory() && (isTop || nameOf(path).startsWith('@'))) {
    mkdirSync(path, { recursive: true })
    for (const { name } of listIfPresent(original))
      linkPackages(join(original, name), join(path, name))
  } else if (stats && !statIfPresent(path)) {
    symlinkSync(stats.isSymbolicLink() && !isTop ? readlinkSync(original) : original, path)
  }
}

/** Below a symbolic link that the merged commit holds, a file would land outside the worktree. */
function isRealFolder(root: string, folder: string): boolean {
  if (folder === '') return true
  const path = withoutSlash(folder)
  return (
    isRealFolder(root, parentOf(path)) && statIfPresent(join(root, path))?.isDirectory() === true
  )
}

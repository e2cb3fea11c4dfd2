/** Changes an index. The files on disk stay as they are. */

import { resolve } from 'node:path'
import { toPathFromTop } from '../project/subfolder.ts'
import { ANY_LINE_ENDS, git, joinWithNul, literalPathspec, prefixOf, type Repo } from './call.ts'
import type { TreeEntry } from './objects.ts'

/**
 * The worktree with the index that is about to be committed. During `git commit --all`, or a commit of
 * named paths, Git gives its hooks another index than the usual one.
 */
export function withHookIndex(root: string): Repo {
  const file = process.env.GIT_INDEX_FILE
  return file ? { root, env: { GIT_INDEX_FILE: resolve(file) } } : root
}

/** Stages every change that Git does not ignore. */
export async function stageAll(repo: Repo): Promise<void> {
  await git(repo, ['add', '--all'])
}

/** Stages what it can, except below a folder with a name of `skippedFolders`. For throwaway commits. */
export async function stageAllReadable(repo: Repo, skippedFolders: string[]): Promise<void> {
  const exclusions = skippedFolders.map((name) => `:(top,exclude,glob)**/${name}/**`)
  // Git exits with 1 after it has skipped an unreadable file, or a nested repository without a commit.
  await git(repo, ['add', '--all', '--ignore-errors', '--', ':/', ...exclusions], {
    settings: [ANY_LINE_ENDS],
    answers: [1],
  })
}

/** Stages a file that Concorde wrote, even if Git ignores it. */
export async function stageFile(root: string, path: string): Promise<void> {
  await git(root, ['add', '--force', '--', literalPathspec(path)], { settings: [ANY_LINE_ENDS] })
}

/** Makes Git track `paths`, even ignored ones, without staging their content. */
export async function trackFiles(root: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return
  await git(root, [
    'add',
    '--intent-to-add',
    '--force',
    '--sparse',
    '--',
    ...paths.map(literalPathspec),
  ])
}

/** Makes Git track every new file that it does not ignore, without staging its content. */
export async function trackNewFiles(repo: Repo): Promise<void> {
  await git(repo, ['add', '--all', '--intent-to-add'])
}

/** Puts stored objects at these paths. The mode 000000 removes a path. */
export async function stageObjects(repo: Repo, entries: TreeEntry[]): Promise<void> {
  const prefix = prefixOf(repo)
  const input = joinWithNul(
    entries.map(({ mode, object, path }) => `${mode} ${object} 0\t${toPathFromTop(prefix, path)}`),
  )
  await git(repo, ['update-index', '-z', '--index-info'], { input })
}

export async function removeFromIndex(repo: Repo, paths: string[]): Promise<void> {
  if (paths.length === 0) return
  await git(repo, ['update-index', '--force-remove', '-z', '--stdin'], {
    input: joinWithNul(paths),
  })
}

/** Makes the index hold what HEAD has: at `paths`, or everywhere if there is no such list. */
export async function resetIndex(root: string, paths?: string[]): Promise<void> {
  if (paths?.length === 0) return
  const pathspecs = (paths ?? []).map(literalPathspec)
  await git(root, ['reset', '--quiet', '--no-recurse-submodules', '--', ...pathspecs])
}

/** Replaces all that the index holds by the files of `commit`. */
export async function loadIndex(repo: Repo, commit: string): Promise<void> {
  await git(repo, ['read-tree', '--no-recurse-submodules', commit])
}

/** Stores the index as a tree, and returns the tree's id. */
export function writeTree(repo: Repo): Promise<string> {
  return git(repo, ['write-tree'])
}

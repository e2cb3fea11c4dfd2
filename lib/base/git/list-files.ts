/** Lists the paths in the index, and those on disk that the index lacks. */

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { gitList, literalPathspec, type Repo } from './call.ts'
import { gitAndBlock } from './run.ts'

const UNTRACKED = ['--others', '--exclude-standard']
const IGNORED_ENTRIES = [...UNTRACKED, '--ignored', '--directory']

/** With `paths`, only the files at or below them. */
export function listTrackedFiles(repo: Repo, paths: string[] = []): Promise<string[]> {
  return listIndex(repo, [], paths.map(literalPathspec))
}

/** The tracked files that have this name, in any folder. */
export function listTrackedFilesNamed(repo: Repo, name: string): Promise<string[]> {
  return listIndex(repo, [], [`:(glob)**/${name}`])
}

/** The tracked files below every folder, at any depth, that has one of these names. */
export function listTrackedFilesInFoldersNamed(root: string, names: string[]): Promise<string[]> {
  return listIndex(
    root,
    [],
    names.map((name) => `:(glob)**/${name}/**`),
  )
}

/** The mode of each path in the index. */
export async function readTrackedModes(root: string): Promise<Map<string, string>> {
  const lines = await listIndex(root, ['--stage'])
  return new Map(lines.map((line) => [pathOfEntry(line), line.slice(0, 6)]))
}

/** Git does not look at a path that is marked skip-worktree or assume-unchanged, so that is not `isWatched`. */
export async function listIndexEntries(root: string) {
  return (await listIndex(root, ['--stage', '-v'])).map((line) => ({
    path: pathOfEntry(line),
    mode: line.slice(2, 8),
    object: line.slice(9, line.indexOf(' ', 9)),
    isWatched: line.startsWith('H'),
  }))
}

export async function listConflictedPaths(repo: Repo): Promise<string[]> {
  return [...new Set((await listIndex(repo, ['--unmerged'])).map(pathOfEntry))]
}

/**
 * The untracked files that Git does not ignore. A nested repository ends in `/`. With `paths`, Git
 * looks only there, which saves it a walk of the worktree.
 */
export function listUntrackedFiles(repo: Repo, paths: string[] = []): Promise<string[]> {
  return listIndex(repo, UNTRACKED, paths.map(literalPathspec))
}

/** Like `listUntrackedFiles`, but a folder without tracked files is listed as one path that ends in `/`. */
export function listUntrackedEntries(root: string, paths: string[]): Promise<string[]> {
  const flags = [...UNTRACKED, '--directory', '--no-empty-directory']
  return listIndex(root, flags, paths.map(literalPathspec))
}

/** The tracked files, and the untracked ones that are neither ignored nor in a folder with a name of `skippedFolders`. */
export function listTrackedAndUntrackedFiles(root: string, skippedFolders: string[] = []) {
  const exclusions = skippedFolders.map((name) => `--exclude=${name}/`)
  return listIndex(root, ['--cached', ...UNTRACKED, ...exclusions])
}

/** The untracked paths that Git ignores. A folder ends in `/` and stands for all that it holds. */
export async function listIgnoredEntries(root: string): Promise<Set<string>> {
  return new Set(await listIndex(root, IGNORED_ENTRIES))
}

/** The same, for a caller that cannot wait for a promise. */
export function listIgnoredEntriesAndBlock(root: string): string[] {
  return gitAndBlock(root, ['ls-files', '-z', ...IGNORED_ENTRIES])
    .toString()
    .split('\0')
    .slice(0, -1)
}

/** What the submodules and nested repositories at `folders` ignore. Git's listing of `root` stops at them. */
export async function listIgnoredInRepositories(
  root: string,
  folders: string[],
): Promise<string[]> {
  const lists = folders
    .filter((folder) => existsSync(join(root, folder, '.git')))
    .map(async (folder) => {
      // A copied folder may have a `.git` that leads nowhere. It is no repository, and ignores nothing.
      const flags = ['ls-files', '-z', ...IGNORED_ENTRIES]
      const paths = await gitList(join(root, folder), flags, { answers: [128] })
      return paths.map((path) => join(folder, path))
    })
  return (await Promise.all(lists)).flat()
}

/** The untracked files that Git ignores and that match one of `globs`, in which `*` stops at a slash. */
export function listIgnoredFilesMatching(root: string, globs: string[]): Promise<string[]> {
  return listIndex(
    root,
    [...UNTRACKED, '--ignored'],
    globs.map((glob) => `:(glob)${glob}`),
  )
}

/**
 * The tracked files in which `git status` may miss an edit: those marked skip-worktree or
 * assume-unchanged, and those with a filter that may drop content, as nbstripout does.
 */
export async function listFilesHiddenFromStatus(root: string): Promise<string[]> {
  const lossless = ['!filter', '-filter', 'filter=lfs', 'filter=git-crypt']
  const pathspecs = lossless.map((attribute) => `:(exclude,attr:${attribute})`)
  const [tagged, filtered] = await Promise.all([
    listIndex(root, ['-v']),
    listIndex(root, [], pathspecs),
  ])
  const marked = tagged.filter((line) => !line.startsWith('H '))
  return [...marked.map((line) => line.slice('S '.length)), ...filtered]
}

function listIndex(repo: Repo, flags: string[], pathspecs: string[] = []): Promise<string[]> {
  return gitList(repo, ['ls-files', '-z', ...flags, '--', ...pathspecs])
}

function pathOfEntry(line: string): string {
  return line.slice(line.indexOf('\t') + 1)
}

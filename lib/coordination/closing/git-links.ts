/** Git links a worktree and its Git folder by their paths, so moving either one breaks the link. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { GitLink } from '#schemas/kept-record'
import { isFile, listIfPresent, mayAccess, replaceFile } from '../../base/files/files.ts'
import { listIfReadable } from '../../base/files/walk.ts'
import { pathIn } from '../../base/project/project.ts'

/** The `.git` files and folders, and the bare repositories, at or below `folder`. */
export function findRepositories(folder: string): string[] {
  const entries = listIfReadable(folder) ?? []
  if (isGitFolder(entries)) return [folder]
  return entries.flatMap((entry) => {
    if (entry.name === '.git') return join(folder, entry.name)
    return entry.isDirectory() ? findRepositories(join(folder, entry.name)) : []
  })
}

export function isGitFolder(entries: { name: string }[]): boolean {
  return ['HEAD', 'objects', 'refs'].every((name) => entries.some((each) => each.name === name))
}

/** The link of a `.git` file, or the links of a Git folder to its worktrees, wherever those are. */
export function readLinks(repository: string): GitLink[] {
  if (!mayAccess(repository, 'read')) return []
  if (isFile(repository)) return [{ file: repository, git_folder: pathIn(repository) }]
  return listIfPresent(join(repository, 'worktrees')).flatMap(({ name }) => {
    const git_folder = join(repository, 'worktrees', name)
    const file = readPointer(join(git_folder, 'gitdir'))
    return file && readPointer(file) === git_folder ? { file, git_folder } : []
  })
}

/**
 * `git worktree repair` would also write to a worktree from which a nested one was only copied, and
 * does not repair a submodule.
 */
export function repairLink(link: GitLink, findNewPath: (path: string) => string): void {
  const [file, gitFolder] = [findNewPath(link.file), findNewPath(link.git_folder)]
  if (!isFile(file) || !existsSync(gitFolder)) return
  if (pathIn(file) !== gitFolder) replaceFile(file, `gitdir: ${gitFolder}\n`)
  const backLink = join(gitFolder, 'gitdir')
  const named = readPointer(backLink)
  if (named && named !== file && !existsSync(named)) replaceFile(backLink, `${file}\n`)
}

function readPointer(file: string): string | undefined {
  return isFile(file) ? pathIn(file) : undefined
}

/**
 * Git ties a linked worktree to its repository by absolute paths. After a move they lead nowhere, and
 * in a copy they lead to the original. `git worktree repair` is no help: run in a copy, older releases
 * of Git take the original's worktrees away from it.
 */
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { isFile, listIfPresent, mayAccess, realPathIfPresent, replaceFile } from '../files/files.ts'
import {
  findOwnGitFolder,
  findSharedGitFolder,
  isRegistered,
  listFolderAndParents,
  readRegisteredWorktree,
} from '../project/git-folders.ts'

/** The Git folder of each linked worktree. */
export function listOwnGitFolders(gitFolder: string): string[] {
  const parent = join(gitFolder, 'worktrees')
  return listIfPresent(parent).map(({ name }) => join(parent, name))
}

/** The worktree of `ownFolder`, if the two point at each other. */
export function findLinkedWorktree(ownFolder: string): string | undefined {
  const registered = readRegisteredWorktree(ownFolder)
  const worktree = registered && realPathIfPresent(registered)
  return worktree && findOwnGitFolder(worktree) === ownFolder ? worktree : undefined
}

/**
 * Finds the worktrees that `gitFolder` has lost, in or beside `near`, and links them again. One that is
 * linked to another repository, as the original's are, is never touched.
 */
export function relinkWorktrees(gitFolder: string, near: string): void {
  for (const ownFolder of listOwnGitFolders(gitFolder)) {
    const former = readRegisteredWorktree(ownFolder)
    if (former === undefined || findLinkedWorktree(ownFolder)) continue
    const worktree = listPossiblePlaces(former, near).find(
      (place) =>
        isFile(join(place, '.git')) &&
        basename(findOwnGitFolder(place)) === basename(ownFolder) &&
        !isRegistered(place),
    )
    if (worktree) link(worktree, ownFolder)
  }
}

/** If `root` is a linked worktree that was moved or copied with its repository, links the two again. */
export function relinkRepositoryOf(root: string): boolean {
  if (!isFile(join(root, '.git')) || isRegistered(root)) return false
  const former = findOwnGitFolder(root)
  const isMainWorktree = existsSync(former) && findSharedGitFolder(former) === former
  if (isMainWorktree) return false
  const ownFolder = listPossiblePlaces(former, root).find(
    (place) =>
      basename(readRegisteredWorktree(place) ?? '') === basename(root) &&
      !findLinkedWorktree(place),
  )
  if (!ownFolder || !mayAccess(ownFolder, 'write')) return false
  relinkWorktrees(findSharedGitFolder(ownFolder), root)
  if (!isRegistered(root)) link(root, ownFolder)
  return true
}

export function registerWorktree(ownFolder: string, worktree: string): void {
  replaceFile(join(ownFolder, 'gitdir'), `${join(worktree, '.git')}\n`)
}

/** A move keeps the end of a path, so this tries each end of `former` below `near` and its parents. */
function listPossiblePlaces(former: string, near: string): string[] {
  const names = former.split('/').filter(Boolean)
  return listFolderAndParents(near)
    .flatMap((base) => names.map((_, start) => join(base, ...names.slice(start))))
    .flatMap((place) => realPathIfPresent(place) ?? [])
}

function link(worktree: string, ownFolder: string): void {
  relinkSubmodules(worktree, join(ownFolder, 'modules'))
  registerWorktree(ownFolder, worktree)
  pointAt(worktree, ownFolder)
}

/** A submodule's clone is in `modules`, at the path that the submodule has in the worktree. */
function relinkSubmodules(folder: string, modules: string): void {
  for (const entry of listIfPresent(modules).filter((each) => each.isDirectory())) {
    const [submodule, clone] = [join(folder, entry.name), join(modules, entry.name)]
    const isClone = isFile(join(clone, 'HEAD'))
    relinkSubmodules(submodule, isClone ? join(clone, 'modules') : clone)
    if (isClone && isFile(join(submodule, '.git'))) pointAt(submodule, clone)
  }
}

function pointAt(worktree: string, ownFolder: string): void {
  if (findOwnGitFolder(worktree) === ownFolder) return
  replaceFile(join(worktree, '.git'), `gitdir: ${ownFolder}\n`)
}

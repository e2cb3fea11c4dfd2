/**
 * Reads the files that tie a worktree to its repository, as gitrepository-layout(5) defines them.
 * Asking Git would add a process to every command.
 */

import { existsSync, readFileSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { isFile, realPathIfPresent, unlessMissing } from '../files/files.ts'
import { findTop, gitStatePath } from './subfolder.ts'

export const FOCUS_FILE = 'focus.json'

/** The path that one of Git's one-line pointer files holds. */
export function pathIn(file: string): string {
  const line = readFileSync(file, 'utf8').trimEnd()
  return resolve(dirname(file), line.replace(/^gitdir: /, ''))
}

/** The Git folder that has the HEAD and the index of the worktree at `root`. It may be gone. */
export function findOwnGitFolder(root: string): string {
  const marker = join(findTop(root), '.git')
  const folder = isFile(marker) ? pathIn(marker) : marker
  return realPathIfPresent(folder) ?? folder
}

/** The Git folder that all worktrees share. A main worktree's own folder is that one. */
export function findSharedGitFolder(ownFolder: string): string {
  const pointer = join(ownFolder, 'commondir')
  return existsSync(pointer) ? (realPathIfPresent(pathIn(pointer)) ?? ownFolder) : ownFolder
}

/** Where Git last saw the linked worktree that `ownFolder` belongs to. */
export function readRegisteredWorktree(ownFolder: string): string | undefined {
  return unlessMissing(() => dirname(pathIn(join(ownFolder, 'gitdir'))))
}

/** Whether the linked worktree at `root` and its own Git folder point at each other. */
export function isRegistered(root: string): boolean {
  const registered = readRegisteredWorktree(findOwnGitFolder(root))
  return registered !== undefined && isSameFolder(registered, findTop(root))
}

/** In the worktree's own Git folder, where no commit can plant it and `git clean` does not reach. */
export function focusFile(root: string): string {
  return gitStatePath({ primary: root, gitFolder: findOwnGitFolder(root) }, FOCUS_FILE)
}

/** What the guard remembers of each session, in every worktree. */
export function guardSessionsFolder(project: { primary: string; gitFolder: string }): string {
  return gitStatePath(project, 'sessions')
}

export function sparsePatternsFile(root: string): string {
  return join(findOwnGitFolder(root), 'info', 'sparse-checkout')
}

/** With settings for each worktree, as a sparse checkout has, Git moves `core.bare` to the second file. */
export function isBare(gitFolder: string): boolean {
  return ['config', 'config.worktree'].some((name) => {
    const settings = unlessMissing(() => readFileSync(join(gitFolder, name), 'utf8')) ?? ''
    return /^\s*bare\s*=\s*(?:true|yes|on|1)\s*$/im.test(settings)
  })
}

/** A link or a second mount gives one folder two paths. */
export function isSameFolder(left: string, right: string): boolean {
  if (!existsSync(left) || !existsSync(right)) return false
  const [one, other] = [statSync(left, { bigint: true }), statSync(right, { bigint: true })]
  return one.dev === other.dev && one.ino === other.ino
}

/** The absolute `folder` and those above it, from the inside out. */
export function listFolderAndParents(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...listFolderAndParents(dirname(folder))]
}

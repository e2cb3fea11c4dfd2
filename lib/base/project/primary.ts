/**
 * Which worktree is the primary checkout. A bare repository has no main worktree, and Git does not
 * record where the main worktree of a separate Git folder is. For those, Concorde records it.
 */

import { existsSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { realPathIfPresent, replaceFile } from '../files/files.ts'
import { readStoredFile, unlessDamaged } from '../files/stored.ts'
import {
  findOwnGitFolder,
  findSharedGitFolder,
  isBare,
  listFolderAndParents,
  pathIn,
} from './git-folders.ts'
import type { Project } from './project.ts'
import { findTop } from './subfolder.ts'

export function findPrimary(root: string, gitFolder: string): string {
  if (gitFolder === join(root, '.git')) return root
  const isMain = (folder: string) => findOwnGitFolder(folder) === gitFolder
  const isCheckout = (folder: string) =>
    existsSync(join(folder, '.git')) &&
    findSharedGitFolder(findOwnGitFolder(folder)) === gitFolder &&
    !(isMain(folder) && isBare(gitFolder))
  const recorded = readRecordedPrimary(gitFolder)
  if (isMain(root)) {
    // Two main worktrees of one Git folder are a checkout and its copy.
    return recorded && isMain(recorded) ? recorded : root
  }
  // Without a record, the outermost checkout around this one is where its task was opened.
  const candidates = [recorded ?? [], dirname(gitFolder), listFolderAndParents(root).reverse()]
  return candidates.flat().find(isCheckout) ?? root
}

/** Lets every other worktree find the primary checkout. The path is relative, so that both can move together. */
export function recordPrimary(project: Project): void {
  const [primary, gitFolder] = [findTop(project.primary), project.gitFolder]
  if (gitFolder === join(primary, '.git') || readRecordedPrimary(gitFolder) === primary) return
  const file = primaryFile(gitFolder)
  replaceFile(file, `${relative(dirname(file), primary)}\n`)
}

function readRecordedPrimary(gitFolder: string): string | undefined {
  const file = primaryFile(gitFolder)
  // Every command starts here, and the primary checkout can usually be found without this file.
  return unlessDamaged(
    () => readStoredFile(file, 'record_unreadable') && realPathIfPresent(pathIn(file)),
  )
}

/** share/launcher.sh reads it too. */
export function primaryFile(gitFolder: string): string {
  return join(gitFolder, 'concorde', 'primary')
}

import { existsSync, realpathSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { Refusal } from '../errors/refusal.ts'
import { findOwnGitFolder, findSharedGitFolder } from './git-folders.ts'
import { findPrimary } from './primary.ts'

export { pathIn } from './git-folders.ts'

/** A worktree and the repository around it. All paths are real and absolute. */
export interface Project {
  root: string
  /** The primary checkout, which keeps the records of every worktree. */
  primary: string
  /** The Git folder that all worktrees share. */
  gitFolder: string
}

/** Finds the worktree that holds `start`. Asking Git would add a process to every command. */
export function findProject(start: string): Project | undefined {
  if (!existsSync(start)) return undefined
  for (let folder = realpathSync(start); ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return projectAt(folder)
    if (folder === dirname(folder)) return undefined
  }
}

export function requireProject(start: string): Project {
  const project = findProject(start)
  if (project) return project
  throw new Refusal({
    code: 'not_a_repository',
    detail: `${resolve(start)} ${existsSync(start) ? 'is not in a Git worktree' : 'does not exist'}`,
    remedy: 'Run this inside your project, name it with --root DIR, or start one with: git init',
  })
}

function projectAt(root: string): Project {
  const gitFolder = findSharedGitFolder(findOwnGitFolder(root))
  return { root, primary: findPrimary(root, gitFolder), gitFolder }
}

import { existsSync, realpathSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { Refusal } from '../errors/refusal.ts'
import { RECEIPT } from '../parts.ts'
import { findOwnGitFolder, findSharedGitFolder } from './git-folders.ts'
import { findPrimary } from './primary.ts'
import { mayBeProject } from './subfolder.ts'

export { pathIn } from './git-folders.ts'

/** A worktree and the repository around it. All paths are real and absolute. See also subfolder.ts. */
export interface Project {
  root: string
  /** The primary checkout, which keeps the records of every worktree. */
  primary: string
  /** The Git folder that all worktrees share. */
  gitFolder: string
}

/**
 * Finds the project that holds `start`: the nearest folder with an installation, else the nearest with a
 * `.concorde`, else the top of the worktree. Asking Git would add a process to every command.
 */
export function findProject(start: string): Project | undefined {
  if (!existsSync(start)) return undefined
  const below: string[] = []
  for (let folder = realpathSync(start); ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return projectAt(folder, chooseRoot(folder, below))
    if (folder === dirname(folder)) return undefined
    if (existsSync(join(folder, '.concorde'))) below.push(folder)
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

function chooseRoot(top: string, below: string[]): string {
  const candidates = below.filter((folder) => mayBeProject(top, folder))
  if (!candidates[0]) return top
  return [...candidates, top].find((folder) => existsSync(join(folder, RECEIPT))) ?? candidates[0]
}

function projectAt(top: string, root: string): Project {
  const gitFolder = findSharedGitFolder(findOwnGitFolder(top))
  return { root, primary: join(findPrimary(top, gitFolder), relative(top, root)), gitFolder }
}

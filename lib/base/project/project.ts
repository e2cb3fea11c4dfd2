import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { Refusal } from '../errors/refusal.ts'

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
  const marker = join(root, '.git')
  if (statSync(marker).isDirectory()) {
    return { root, primary: root, gitFolder: realpathSync(marker) }
  }
  const ownFolder = pathIn(marker)
  const pointer = join(ownFolder, 'commondir')
  // A submodule has a Git folder elsewhere too, but shares it with no one.
  if (!existsSync(pointer)) return { root, primary: root, gitFolder: ownFolder }
  const gitFolder = realpathSync(pathIn(pointer))
  return { root, primary: basename(gitFolder) === '.git' ? dirname(gitFolder) : root, gitFolder }
}

/** The path that one of Git's one-line pointer files holds. */
export function pathIn(file: string): string {
  const line = readFileSync(file, 'utf8').trimEnd()
  return resolve(dirname(file), line.replace(/^gitdir: /, ''))
}

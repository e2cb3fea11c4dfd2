import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { RECEIPT } from '../base/parts.ts'
import type { Project } from '../base/project.ts'

export type StateFolder = 'locks' | 'unbound' | 'lobby' | 'tasks' | 'history'

/** Where the primary checkout keeps one kind of record. The folder may not exist yet. */
export function statePath({ primary }: Project, kind: StateFolder): string {
  return join(primary, '.concorde', kind)
}

/** The same folder, created. Where no installer has told Git to ignore it, it does so itself. */
export function stateFolder(project: Project, kind: StateFolder): string {
  const folder = statePath(project, kind)
  const isNew = mkdirSync(folder, { recursive: true }) !== undefined
  if (isNew && !existsSync(join(project.primary, RECEIPT))) {
    writeFileSync(join(folder, '.gitignore'), '*\n')
  }
  return folder
}

export function newRunId(name: string): string {
  return `r-${timestamp()}-${name.replaceAll('-', '_')}-${randomBytes(4).toString('hex')}`
}

export function newWorkerRunId(): string {
  return `w-${timestamp()}-${randomBytes(3).toString('hex')}`
}

function timestamp(): string {
  return new Date().toISOString().slice(0, 19).replace(/[-:]/g, '')
}

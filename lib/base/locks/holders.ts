/** Finding out who holds a lock, without taking it. */

import { closeSync, constants } from 'node:fs'
import { join } from 'node:path'
import type { LockHolder } from '#schemas/lock-holder'
import { readStoredFile, unlessDamaged } from '../files/stored.ts'
import { isObject, jsonOrUndefined } from '../json/json.ts'
import type { Project } from '../project/project.ts'
import { tryOpenLocked } from './flock.ts'

/** `merge`, or `workspaces/NAME` and the like. All worktrees share their locks. */
export function lockFile(project: Project, name: string): string {
  return join(project.primary, '.concorde', 'locks', `${name}.lock`)
}

/** Who holds the lock now, or null. A line that a killed holder left behind does not count. */
export function findLockHolder(project: Project, name: string): LockHolder | null {
  const file = lockFile(project, name)
  const holder = readHolderLine(file)
  return holder && isLocked(file) ? holder : null
}

export function readHolderLine(file: string): LockHolder | undefined {
  const bytes = unlessDamaged(() => readStoredFile(file, 'lock_unavailable'))
  const line = jsonOrUndefined(bytes?.toString() ?? '')
  return isObject(line) ? (line as unknown as LockHolder) : undefined
}

/** All that someone who is kept waiting needs in order to find the holder. */
export function describeHolder({ holder, pid, since, task, session }: LockHolder): string {
  const facts = Object.entries({ pid, since, task, session })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name} ${value}`)
  return `${holder} (${facts.join(', ')})`
}

function isLocked(file: string): boolean {
  const descriptor = unlessDamaged(() => tryOpenLocked(file, constants.O_RDONLY, true) ?? 'taken')
  if (typeof descriptor === 'number') closeSync(descriptor)
  return descriptor === 'taken'
}

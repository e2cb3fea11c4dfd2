import { findOldestAnswerTime } from '../memory/answers.ts'
import { findProject, type Project } from '../project/project.ts'
import { areUnchanged, type Stamps, stampFiles } from './stamps.ts'
import { isIndexOn, readCache, writeCache } from './store.ts'

interface Remembered<Value> {
  key: string
  files: string[]
  stamps: Stamps
  value: Value
}

/** The project whose index serves the worktree `root`. Undefined if none does. */
export function findIndexedProject(root: string): Project | undefined {
  const project = isIndexOn() ? findProject(root) : undefined
  return project?.root === root ? project : undefined
}

/**
 * Calls `compute` only if `key` has changed since the last call, or one of the absolute `files` that it
 * named then. For a value that another program reads from a few files.
 */
export async function rememberUntilChanged<Value>(
  root: string,
  name: string,
  key: string,
  compute: () => Promise<{ value: Value; files: string[] }>,
): Promise<Value> {
  const project = findIndexedProject(root)
  const wanted = `${root}\0${key}`
  const stored = project && readCache<Remembered<Value>>(project, name)
  if (stored?.key === wanted && areUnchanged(stored.files, stored.stamps)) return stored.value

  const startedAt = findOldestAnswerTime()
  const { value, files } = await compute()
  const stamps = project && stampFiles(files, startedAt)
  if (stamps && !stamps.includes(Number.NaN)) {
    writeCache(project, name, { key: wanted, files, stamps, value })
  }
  return value
}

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

/** A command asks this a dozen times. A former answer can at worst name an index that does not hold. */
let lastFound: Project | undefined

/** The project whose index serves the worktree `root`. Undefined if none does. */
export function findIndexedProject(root: string): Project | undefined {
  if (!isIndexOn()) return undefined
  if (lastFound?.root !== root) lastFound = findProject(root)
  return lastFound?.root === root ? lastFound : undefined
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

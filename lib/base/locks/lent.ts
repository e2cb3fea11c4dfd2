/** Handing a held lock to another command, so that it is never free in between. */
import { fstatSync, statSync } from 'node:fs'
import { isObject, jsonOrUndefined } from '../json/json.ts'

/** `{"<lock file>": <descriptor>}` */
export const LENT_LOCKS = 'CONCORDE_INHERITED_LOCKS'

export interface HeldLock extends Disposable {
  file: string
  descriptor: number
  /** Says that a child has inherited it, so that letting go of it here leaves it held and named. */
  handOver(): void
}

/** Lets the commands that `work` runs in this process take a lock that we hold. */
export async function lending<Value>(held: HeldLock, work: () => Promise<Value>): Promise<Value> {
  const before = process.env[LENT_LOCKS] ?? '{}'
  process.env[LENT_LOCKS] = JSON.stringify({ ...lentLocks(), [held.file]: held.descriptor })
  try {
    return await work()
  } finally {
    process.env[LENT_LOCKS] = before
  }
}

/** The open descriptor of `file` that was lent to us. A hook inherits the variable without it. */
export function lentDescriptor(file: string): number | undefined {
  const descriptor = lentLocks()[file]
  if (typeof descriptor !== 'number') return undefined
  try {
    const [open, named] = [fstatSync(descriptor), statSync(file)]
    return open.dev === named.dev && open.ino === named.ino ? descriptor : undefined
  } catch {
    return undefined
  }
}

function lentLocks(): Record<string, unknown> {
  const locks = jsonOrUndefined(process.env[LENT_LOCKS] ?? '')
  return isObject(locks) ? locks : {}
}

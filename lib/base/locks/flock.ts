/** The `flock` program, with only the flags that BusyBox's has too. */
import { once } from 'node:events'
import { Refusal } from '../errors/refusal.ts'
import { cancelled } from '../process/cancellation.ts'
import { spawnAndBlock, spawnProgram } from '../process/spawn.ts'

/** Its exit status when another process holds the lock. */
const TAKEN = 1

const LONGEST_TIMER = 2 ** 31 - 1

export interface FlockOptions {
  shared?: boolean
  /** Without it, the wait has no limit. */
  waitSeconds?: number
  signal?: AbortSignal
}

/**
 * Locks an open file, and tells whether that worked in time. The lock belongs to the descriptor, so it
 * outlives `flock`, and the kernel frees it when the last process with that descriptor ends.
 */
export async function flock(
  descriptor: number,
  { shared, waitSeconds, signal }: FlockOptions,
): Promise<boolean> {
  const flags = [shared ? '-s' : '-x', ...(waitSeconds === 0 ? ['-n'] : [])]
  const child = spawnProgram('flock', [...flags, '3'], {
    stdio: ['ignore', 'ignore', 'ignore', descriptor],
    signal,
  })
  // On a loaded machine a short wait can end before `flock` has even tried, so it tries once more.
  const timer = waitSeconds
    ? setTimeout(() => child.kill(), Math.min(waitSeconds * 1000, LONGEST_TIMER))
    : undefined
  const [outcome] = await once(child, 'exit').catch((error: Error) => [error.message])
  clearTimeout(timer)
  if (signal?.aborted) throw cancelled(signal)
  if (outcome === 0 || outcome === TAKEN) return outcome === 0
  if (child.killed) return flock(descriptor, { shared, waitSeconds: 0, signal })
  throw new Refusal({
    code: 'lock_unavailable',
    reason: 'environment',
    detail: `flock could not take a lock: ${outcome}`,
    remedy: 'Install util-linux, and keep the project on a file system that has locks.',
  })
}

export function isLocked(file: string): boolean {
  return spawnAndBlock('flock', ['-s', '-n', file, 'true']).status === TAKEN
}

import { setTimeout as sleep } from 'node:timers/promises'
import { cancelled } from '../process/cancellation.ts'
import { tryOpenLocked } from './flock.ts'

export interface LockOptions {
  shared?: boolean
  /** Without it, the wait has no limit. */
  waitSeconds?: number
  signal?: AbortSignal
}

const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [2, 100]

/**
 * Opens and locks `path`, and returns the descriptor, or undefined if the wait runs out. It tries again
 * and again, because a wait inside the kernel could be neither timed nor cancelled.
 */
export async function openLocked(
  path: string,
  flags: number,
  { shared, waitSeconds = Number.POSITIVE_INFINITY, signal }: LockOptions,
): Promise<number | undefined> {
  const startedAt = performance.now()
  for (;;) {
    if (signal?.aborted) throw cancelled(signal)
    const descriptor = tryOpenLocked(path, flags, shared)
    if (descriptor !== undefined) return descriptor
    const waited = performance.now() - startedAt
    // Even a caller that does not wait tries twice, since a look at the lock holds it for a moment.
    if (waited >= Math.max(waitSeconds * 1000, SHORTEST_PAUSE_MS)) return undefined
    await sleep(Math.min(SHORTEST_PAUSE_MS + waited / 10, LONGEST_PAUSE_MS))
  }
}

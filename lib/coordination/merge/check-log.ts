/** The log of an unconfined check. The check writes it itself, since a daemon could hold a pipe open. */
import { appendFileSync, createReadStream, statSync, truncateSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { CUT_MARK, LONGEST_LOG, MOST_PRINTED } from '../../kernel/check-output.ts'

const QUOTED_BYTES = 3000
const LOOK_EVERY_MS = 25

/** `flooded` aborts once the check has printed too much. */
export function watchLog(log: string): { flooded: AbortSignal } & Disposable {
  const flood = new AbortController()
  const timer = setInterval(() => sizeOf(log) > MOST_PRINTED && flood.abort(), LOOK_EVERY_MS)
  return { flooded: flood.signal, [Symbol.dispose]: () => clearInterval(timer) }
}

export function endOfLog(log: string): Promise<string> {
  return text(createReadStream(log, { start: Math.max(0, sizeOf(log) - QUOTED_BYTES) }))
}

export async function cutLog(log: string): Promise<void> {
  if (sizeOf(log) <= LONGEST_LOG) return
  const end = await endOfLog(log)
  truncateSync(log, LONGEST_LOG)
  appendFileSync(log, CUT_MARK + end)
}

function sizeOf(log: string): number {
  return statSync(log, { throwIfNoEntry: false })?.size ?? 0
}

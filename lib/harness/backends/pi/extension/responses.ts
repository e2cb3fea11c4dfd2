import { subscribe } from 'node:diagnostics_channel'
import { writeFileSync } from 'node:fs'
import type { LastResponse } from '../policy.ts'

interface ReceivedHeaders {
  /** Names and values take turns in `headers`. */
  response: { statusCode: number; headers: unknown[] }
}

const WANTED = /^(?:retry-after|anthropic-ratelimit-unified)/

/**
 * Notes for Concorde what the provider last answered. pi's events leave out the headers that say how
 * long to wait, and pi 0.74 does not tell its extensions of a request that failed.
 */
export function noteResponses(file: string): void {
  let failures = 0
  subscribe('undici:request:headers', (message) => {
    const { statusCode: status, headers: raw } = (message as ReceivedHeaders).response
    const words = Array.from(raw, String)
    const headers = words.flatMap((word, index) => {
      const name = word.toLowerCase()
      return index % 2 === 0 && WANTED.test(name) ? [[name, words[index + 1]]] : []
    })
    if (status >= 400) failures++
    const response: LastResponse = { status, headers: Object.fromEntries(headers), failures }
    writeFileSync(file, JSON.stringify(response))
  })
}

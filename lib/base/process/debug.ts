import { writeSync } from 'node:fs'
import { shellCommand } from '../text/text.ts'

/** `CONCORDE_DEBUG=1` asks for what a bug report needs, on stderr. */
export function isDebugging(): boolean {
  return !['', '0'].includes(process.env.CONCORDE_DEBUG ?? '')
}

export function debug(text: string): void {
  if (isDebugging()) writeSync(2, `concorde debug [${process.pid}]: ${text}\n`)
}

const MOST_WORDS = 40

/** Call when a program starts. The function that it returns logs the program and how long it ran. */
export function timeProgram(argv: string[]): (status: number | string | null | undefined) => void {
  if (!isDebugging()) return () => {}
  const began = performance.now()
  const rest = argv.length > MOST_WORDS ? ` (and ${argv.length - MOST_WORDS} more words)` : ''
  const line = shellCommand(argv.slice(0, MOST_WORDS)).replaceAll('\n', '\\n') + rest
  return (status) => {
    debug(`${Math.round(performance.now() - began)} ms, status ${status ?? 'none'}: ${line}`)
  }
}

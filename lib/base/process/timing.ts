import { debug, isDebugging } from '../errors/debug.ts'
import { shellCommand } from '../text/text.ts'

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

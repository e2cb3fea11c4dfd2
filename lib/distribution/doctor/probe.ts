import { spawnSync } from 'node:child_process'
import { stripVTControlCharacters } from 'node:util'

const LONGEST_SECONDS = 20

export interface Probed {
  output: string
  /** Why it failed, on one line. */
  complaint?: string
}

/** Runs a program that should end at once, with no input. */
export function probe(program: string, args: string[], env = process.env): Probed {
  const { status, signal, error, stdout, stderr } = spawnSync(program, args, {
    // Not in the project, whose own settings an agent might act on.
    cwd: '/',
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
    timeout: LONGEST_SECONDS * 1000,
    killSignal: 'SIGKILL',
  })
  // pi 0.74 prints its version on stderr.
  if (status === 0) return { output: stdout || stderr }
  const lines = stripVTControlCharacters(stderr ?? '')
    .trim()
    .split(/\s*\n\s*/)
  // A crash of Node shows the source first.
  const said = lines.find((line) => /^\w*Error\b/.test(line)) ?? lines.join(' ').slice(0, 400)
  return { output: '', complaint: error?.message ?? (said || `it ended with ${signal ?? status}`) }
}

export function versionIn(text: string): string | undefined {
  return /\d+\.\d+(?:\.\d+)?/.exec(text)?.[0]
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0
}

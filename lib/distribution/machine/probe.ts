import { runProgram } from '../../base/process/run.ts'

const TIMEOUT_SECONDS = 20

export interface Probed {
  output: string
  /** Why it failed, on one line. */
  failure?: string
}

/** Runs a program that should end at once, with no input. */
export async function probe(program: string, args: string[], env = process.env): Promise<Probed> {
  // Not in the project, whose own settings an agent might act on.
  const options = { cwd: '/', env, timeoutSeconds: TIMEOUT_SECONDS }
  const { stdout, stderr, failure } = await runProgram([program, ...args], options)
  // pi 0.74 prints its version on stderr.
  if (failure === undefined) return { output: stdout || stderr }
  const lines = failure.split(/\s*\n\s*/)
  // When Node crashes, it prints a line of source before the error.
  const errorLine = lines.find((line) => /^\w*Error\b/.test(line))
  return { output: '', failure: errorLine ?? lines.join(' ').slice(0, 400) }
}

export function versionIn(text: string): string | undefined {
  return /\d+\.\d+(?:\.\d+)?/.exec(text)?.[0]
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0
}

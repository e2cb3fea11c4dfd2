import { usageError } from '../base/errors/refusal.ts'

const COMPILE_ERROR = 3

export type Filter = (value: unknown) => string

/** Compiles `expression` at once, so that a typing slip is refused before the command acts. */
export async function compileFilter(expression: string): Promise<Filter> {
  const { loadJq } = await import('jq-wasm/inline')
  const jq = await loadJq()
  const run = (input: string) => jq.raw(input, ` ${expression}`, ['-c'])
  const refuse = (words: string) => usageError(`--jq failed: ${words}`, 'Correct the expression.')

  const trial = run(' ')
  if (trial.exitCode === COMPILE_ERROR) throw refuse(trial.stderr)
  return (value) => {
    const { stdout, stderr, exitCode } = run(JSON.stringify(value))
    if (exitCode !== 0) throw refuse(stderr)
    // The library trims its output, which would damage the strings that jq's own -r prints.
    const lines = stdout.split('\n').filter(Boolean)
    return lines.map((line) => `${line.startsWith('"') ? JSON.parse(line) : line}\n`).join('')
  }
}

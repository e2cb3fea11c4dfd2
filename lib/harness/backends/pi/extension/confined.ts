import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Policy } from '../policy.ts'

/** How much of a long output's start, and of its end, the model gets. */
const KEPT = 20_000

export interface Outcome {
  output: string
  /** Null when it ran out of time, or the round has ended. */
  exitCode: number | null
}

/** Runs a program without the network and the login. Nothing that it starts outlives it. */
export async function runConfined(
  { confinement: [program = '', ...flags], withheld }: Policy,
  argv: string[],
  { seconds, signal }: { seconds?: number; signal?: AbortSignal },
): Promise<Outcome> {
  const env = Object.entries(process.env).filter(([name]) => !withheld.includes(name))
  const child = spawn(program, [...flags, ...argv], {
    env: Object.fromEntries(env),
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: seconds && Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1),
    killSignal: 'SIGKILL',
    signal,
  })
  let output = ''
  let cut = 0
  const add = (text: string) => {
    output += text
    if (output.length <= 2 * KEPT) return
    cut += output.length - 2 * KEPT
    output = output.slice(0, KEPT) + output.slice(-KEPT)
  }
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', add)
  const [exitCode] = await once(child, 'close')
  const gap = cut > 0 ? `\n[... ${cut} characters left out ...]\n` : ''
  return { output: (output.slice(0, KEPT) + gap + output.slice(KEPT)).trimEnd(), exitCode }
}

import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { MIB } from '../../../../base/files/sizes.ts'
import { PATHS_IN_VIEW, type Policy } from '../policy.ts'

/** How much of a long output's start, and of its end, the model gets. */
const SHOWN_CHARACTERS = 20_000
/** How much of its start is saved in a file. */
const SAVED_CHARACTERS = 8 * MIB

export interface Outcome {
  output: string
  /** Null when it ran out of time, or the round has ended. */
  exitCode: number | null
}

/** Runs a program without the network and the login. Nothing that it starts outlives it. */
export async function runConfined(
  { sandboxCommand: [program = '', ...flags], hiddenVariables, root, prefix }: Policy,
  argv: string[],
  { seconds, signal }: { seconds?: number; signal?: AbortSignal },
): Promise<Outcome> {
  const env = Object.entries(process.env).filter(([name]) => !hiddenVariables.includes(name))
  const child = spawn(program, [...flags, ...argv], {
    cwd: root,
    env: Object.fromEntries(env),
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: seconds && Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1),
    // The reaper needs time to end what the program has started.
    killSignal: prefix ? 'SIGTERM' : 'SIGKILL',
    signal,
    detached: prefix !== '',
  })
  if (prefix) child.once('exit', () => killGroup(child.pid))
  let output = ''
  let cut = 0
  let start = ''
  const add = (text: string) => {
    if (start.length < SAVED_CHARACTERS) start += text
    output += text
    if (output.length <= 2 * SHOWN_CHARACTERS) return
    cut += output.length - 2 * SHOWN_CHARACTERS
    output = output.slice(0, SHOWN_CHARACTERS) + output.slice(-SHOWN_CHARACTERS)
  }
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', add)
  const [exitCode] = await once(child, 'close')
  const gap =
    cut > 0
      ? `\n[... ${cut} characters left out${saveOutput(prefix, start, cut + output.length)} ...]\n`
      : ''
  return {
    output: (output.slice(0, SHOWN_CHARACTERS) + gap + output.slice(SHOWN_CHARACTERS)).trimEnd(),
    exitCode,
  }
}

/** Saves the `start` of an output of `length` characters, and returns a note that says where. */
function saveOutput(prefix: string, start: string, length: number): string {
  const file = `${prefix}${PATHS_IN_VIEW.outputs}/${randomUUID().slice(0, 8)}.txt`
  try {
    writeFileSync(file, start)
  } catch {
    // On a full disk, the model still gets both ends.
    return ''
  }
  const part =
    start.length < length ? `the first ${start.length} characters are` : 'the whole output is'
  return `; ${part} in ${file}`
}

/** With neither a sandbox nor the reaper, a background job would keep the output open. */
function killGroup(leader: number | undefined): void {
  try {
    if (leader) process.kill(-leader, 'SIGKILL')
  } catch {
    // Nothing was left.
  }
}

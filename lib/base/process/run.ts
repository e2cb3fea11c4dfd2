/** Starts, times out and ends other programs. None is started through a shell. */

import { stripVTControlCharacters } from 'node:util'
import type { Options } from 'execa'
import { forgetAnswers } from '../memory/answers.ts'
import { waitForExit, waitForLine } from './exit.ts'
import type { ChildProcess } from './spawn.ts'
import { timeProgram } from './timing.ts'

/** `pipe` collects the output, and a number is an open descriptor. */
type Stream = 'pipe' | 'ignore' | 'inherit' | number

export interface ProgramOptions {
  cwd?: string
  /** The whole environment; by default, ours. */
  env?: NodeJS.ProcessEnv
  /** Text for its standard input, which is otherwise empty. */
  input?: string
  /** Its descriptors from 0 on. By default its output is collected. */
  stdio?: Stream[]
  /** Adds Node's message channel, which closes when either side ends. */
  ipc?: boolean
  /** Puts it in a session of its own, which Ctrl-C does not reach and which may outlive us. */
  detached?: boolean
  /** After this, it is killed. */
  timeoutSeconds?: number
  /** When this aborts, the program gets SIGTERM, and is given the time that it needs to stop. */
  stop?: AbortSignal
  /** Its work counts as done when it has printed a line. This process still lives until it has ended. */
  answersInOneLine?: boolean
  /** What the debug log shows, for a command line that may hold a secret. */
  shownAs?: string[]
}

export interface ProgramResult {
  /** As a shell reports it: 127 if it could not be started, and 128 plus the number of a signal. */
  status: number
  stdout: string
  stderr: string
  /** Why it did not succeed, in its own words if it printed any. Absent for status 0. */
  failure?: string
}

export interface StartedProgram {
  /** It has no `pid` if it could not be started. */
  child: ChildProcess
  /** Resolves when the program exits, even if something that it started is still running. */
  result: Promise<ProgramResult>
}

const NOT_STARTED = 127
const LONGEST_FAILURE = 2000

/** Runs a program to its end. A failure is part of the result, and is not thrown. */
export async function runProgram(argv: string[], options?: ProgramOptions): Promise<ProgramResult> {
  return (await startProgram(argv, options)).result
}

export async function startProgram(
  argv: string[],
  options: ProgramOptions = {},
): Promise<StartedProgram> {
  // Loaded here, so that a command which starts no such program does not pay for it.
  const { execa } = await import('execa')
  const [program = '', ...args] = argv
  const { stop, timeoutSeconds, input } = options
  const log = timeProgram(options.shownAs ?? argv)
  const child = execa(program, args, execaOptions(options))
  const spawned = child as unknown as ChildProcess
  // A program may exit before it has read its input. Its status then tells why.
  if (input !== undefined) spawned.stdin?.on('error', () => {}).end(input)
  const terminate = () => child.kill('SIGTERM')
  if (stop?.aborted) terminate()
  stop?.addEventListener('abort', terminate)

  const ended = Promise.all([child.pid ? waitForExit(spawned) : undefined, child])
  const answered = options.answersInOneLine ? [Promise.all([waitForLine(spawned), undefined])] : []
  const result = Promise.race([ended, ...answered]).then(([exit, outcome]): ProgramResult => {
    stop?.removeEventListener('abort', terminate)
    const { timedOut, signal, originalMessage } = outcome ?? {}
    const status = exit?.status ?? NOT_STARTED
    const [stdout, stderr] = [String(exit?.stdout ?? ''), String(exit?.stderr ?? '')]
    log(status)
    forgetAnswers()
    if (status === 0) return { status, stdout, stderr }
    const failure = !exit
      ? `it could not be started: ${originalMessage}`
      : timedOut
        ? `it was stopped after ${timeoutSeconds} s`
        : describeFailure({ status, stdout, stderr }, signal)
    return { status, stdout, stderr, failure }
  })
  return { child: spawned, result }
}

/** Why a program that was started did not succeed, in its own words if it printed any. */
export function describeFailure({ status, stdout, stderr }: ProgramResult, signal?: string | null) {
  const words = stripVTControlCharacters(stderr.trim() || stdout.trim()).slice(-LONGEST_FAILURE)
  return words || (signal ? `it was killed by ${signal}` : `it exited with status ${status}`)
}

function execaOptions({ cwd, env, input, stdio, ipc, detached, timeoutSeconds }: ProgramOptions) {
  const [stdin = 'ignore', stdout = 'pipe', stderr = 'pipe', ...more] = stdio ?? []
  return {
    cwd,
    env: env ?? process.env,
    extendEnv: false,
    stdio: [input === undefined ? stdin : 'pipe', stdout, stderr, ...more],
    ipc,
    serialization: 'json',
    detached,
    timeout: timeoutSeconds && timeoutSeconds * 1000,
    killSignal: 'SIGKILL',
    forceKillAfterDelay: false,
    // execa would wait for the pipes to end, so `waitForExit` collects the output instead.
    buffer: false,
    reject: false,
  } as Options & { reject: false }
}

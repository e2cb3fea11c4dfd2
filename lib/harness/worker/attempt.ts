import { appendFileSync } from 'node:fs'
import { cancelled } from '../../base/cancellation.ts'
import { Refusal } from '../../base/errors.ts'
import { capturedStreams } from '../../kernel/bubblewrap/pipes.ts'
import { runSandboxed } from '../../kernel/bubblewrap/run.ts'
import { type Conclusion, type Job, type Launch, limitReached } from '../backends/backend.ts'
import type { View } from '../view/view.ts'

/** How long an agent that has given its result may take to exit. */
const GRACE_MS = 3000
const MOST_OUTPUT = 64 * 2 ** 20
const STDERR_QUOTED = 3000

export interface Supervision {
  view: View
  transcript: string
  stderrLog: string
  timeoutSeconds: number
  cancel: AbortSignal
}

export interface Attempt extends Conclusion {
  /** False when the agent was cut off in the middle of its work. */
  endedByItself: boolean
}

type Stop = 'finished' | 'unconfined' | 'flood' | 'cancelled'

/** Starts the agent once, in the view, and keeps what it says. */
export async function attempt(
  launch: Launch,
  job: Job,
  supervision: Supervision,
): Promise<Attempt> {
  const { view, transcript, stderrLog, timeoutSeconds, cancel } = supervision
  const controller = new AbortController()
  const stop = (why: Stop) => controller.abort(why)
  let lingering: NodeJS.Timeout | undefined
  let stderrEnd = ''
  let heard = 0

  const listen = (onLine: (line: string) => void) => {
    const lines = new Lines((line) => onLine(job.redact(line)))
    const onText = (text: string) => {
      heard += text.length
      if (heard > MOST_OUTPUT) stop('flood')
      else lines.add(text)
    }
    return { onText, end: () => lines.end() }
  }
  const stdout = listen((line) => {
    appendFileSync(transcript, `${launch.hear(line)}\n`)
    if (launch.mustStop?.()) stop('unconfined')
    clearTimeout(lingering)
    if (launch.isFinished()) lingering = setTimeout(stop, GRACE_MS, 'finished')
  })
  const stderr = listen((line) => {
    appendFileSync(stderrLog, `${line}\n`)
    stderrEnd = `${stderrEnd}${line}\n`.slice(-STDERR_QUOTED)
  })

  const onCancel = () => stop('cancelled')
  if (cancel.aborted) onCancel()
  cancel.addEventListener('abort', onCancel)
  const { mounts, env } = view.sandbox
  const sandbox = {
    ...view.sandbox,
    mounts: [...mounts, ...launch.mounts],
    env: { ...env, ...launch.env },
  }
  const streams = capturedStreams(job.scratch, {
    input: launch.input,
    onStdout: stdout.onText,
    onStderr: stderr.onText,
  })
  const ending = await runSandboxed(sandbox, {
    argv: launch.argv,
    streams,
    timeoutSeconds,
    stop: controller.signal,
  })
  const why: Stop | undefined = controller.signal.reason
  stdout.end()
  stderr.end()
  clearTimeout(lingering)
  cancel.removeEventListener('abort', onCancel)

  const conclusion = launch.conclude(
    ending.cause === 'exit' ? ending.exitCode : undefined,
    stderrEnd.trim(),
  )
  const cutOff = (failure?: Refusal): Attempt => ({
    usage: conclusion.usage,
    failure,
    endedByItself: false,
  })
  if (why === 'flood') return cutOff(flooded())
  if (why === 'unconfined') return cutOff(conclusion.failure)
  const hadFinished = why !== 'cancelled' && launch.isFinished()
  if (ending.cause === 'exit' || hadFinished) return { ...conclusion, endedByItself: true }
  if (ending.cause === 'stopped') return cutOff(cancelled(cancel))
  return cutOff(limitReached('timeout_seconds', 'the round has used all its time'))
}

function flooded(): Refusal {
  return new Refusal({
    code: 'worker_limit_reached',
    reason: 'exhausted',
    detail: `the worker printed more than ${MOST_OUTPUT / 2 ** 20} MiB`,
    remedy: 'Read the transcript to see what it repeated.',
  })
}

/** Splits at LF alone: readline would also split at characters that JSON may hold unescaped. */
class Lines {
  #unfinished = ''
  readonly #onLine: (line: string) => void

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine
  }

  add(text: string): void {
    const [first = '', ...others] = text.split('\n')
    const lines = [this.#unfinished + first, ...others]
    this.#unfinished = lines.pop() ?? ''
    for (const line of lines) this.#onLine(line)
  }

  end(): void {
    if (this.#unfinished !== '') this.add('\n')
  }
}

import { appendFileSync } from 'node:fs'
import { Refusal } from '../../base/errors/refusal.ts'
import { inMebibytes, MIB } from '../../base/files/sizes.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { capturedStreams } from '../../kernel/bubblewrap/pipes.ts'
import { runSandboxed } from '../../kernel/bubblewrap/run.ts'
import { type Conclusion, type Job, type Launch, limitReached } from '../backends/backend.ts'
import type { View } from '../view/view.ts'
import { LineSplitter } from './line-splitter.ts'

/** How long an agent that has given its result may take to exit. */
const GRACE_MS = 3000
/** Of stdout and stderr together. */
const MOST_OUTPUT = { bytes: 64 * MIB, lines: 500_000, line: 16 * MIB }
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
  const recorded = { bytes: 0, lines: 0 }
  let excess: string | undefined

  // What is recorded counts, since a short line grows many times over in the transcript.
  const listen = (file: string, recordOf: (line: string) => string | undefined) => {
    const lines = new LineSplitter((batch) => {
      const records = batch.flatMap((line) => recordOf(job.redact(line)) ?? [])
      const text = records.map((record) => `${record}\n`).join('')
      recorded.bytes += Buffer.byteLength(text)
      recorded.lines += records.length
      appendFileSync(file, text)
    })
    const onText = (text: string) => {
      excess ??= excessOf(recorded, lines.waiting)
      if (excess) stop('flood')
      else lines.add(text)
    }
    return { onText, end: () => excess || lines.end() }
  }
  const stdout = listen(transcript, (line) => {
    const record = launch.hear(line)
    if (launch.mustStop?.()) stop('unconfined')
    clearTimeout(lingering)
    if (launch.isFinished()) lingering = setTimeout(stop, GRACE_MS, 'finished')
    return record
  })
  const stderr = listen(stderrLog, (line) => {
    stderrEnd = `${stderrEnd}${line}\n`.slice(-STDERR_QUOTED)
    return line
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
  if (excess) return cutOff(flooded(excess))
  if (why === 'unconfined') return cutOff(conclusion.failure)
  const hadFinished = why !== 'cancelled' && launch.isFinished()
  if (ending.cause === 'exit' || hadFinished) return { ...conclusion, endedByItself: true }
  if (ending.cause === 'stopped') return cutOff(cancelled(cancel))
  return cutOff(limitReached('timeout_seconds', 'the round has used all its time'))
}

function excessOf({ bytes, lines }: { bytes: number; lines: number }, line: number) {
  if (line > MOST_OUTPUT.line) return `${inMebibytes(MOST_OUTPUT.line)} in one line`
  if (lines > MOST_OUTPUT.lines) return `${MOST_OUTPUT.lines} lines`
  return bytes > MOST_OUTPUT.bytes ? inMebibytes(MOST_OUTPUT.bytes) : undefined
}

function flooded(excess: string): Refusal {
  return new Refusal({
    code: 'worker_limit_reached',
    reason: 'exhausted',
    detail: `the worker's output has gone past ${excess}`,
    remedy: 'Read the transcript to see what it repeated.',
  })
}

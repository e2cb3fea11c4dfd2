import { appendFileSync } from 'node:fs'
import { Refusal } from '../../base/errors/refusal.ts'
import { inMebibytes, MIB } from '../../base/files/sizes.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { signalOfStatus } from '../../base/process/exit.ts'
import { knownSecrets } from '../../base/secrets/known.ts'
import { runSandboxed } from '../../kernel/confinement/confinement.ts'
import type { NetworkReport } from '../../kernel/network/connections.ts'
import { capturedStreams } from '../../kernel/sandbox/pipes.ts'
import {
  type AgentOutcome,
  type Launch,
  type LaunchRequest,
  limitReached,
} from '../backends/common/backend.ts'
import type { View } from '../view/view.ts'
import type { RoundActivity } from './activity.ts'
import { LineSplitter } from './line-splitter.ts'

/** How long an agent that has given its result may take to exit. */
const GRACE_MS = 3000
/** For stdout and stderr together. */
const MAX_OUTPUT = { bytes: 64 * MIB, lines: 500_000, line: 16 * MIB }
const STDERR_QUOTED = 3000

export interface AttemptOptions {
  view: View
  transcript: string
  stderrLog: string
  timeoutSeconds: number
  cancel: AbortSignal
  activity: RoundActivity
}

export interface Attempt extends AgentOutcome {
  /** False when the agent was cut off, or died by a signal, in the middle of its work. */
  endedByItself: boolean
  /** What became of its connections, unless that cannot be why it failed. */
  network?: NetworkReport
}

type StopReason = 'finished' | 'unconfined' | 'flood' | 'cancelled'

/** Launches the agent once in the view, and records its output. */
export async function runAttempt(
  launch: Launch,
  request: LaunchRequest,
  options: AttemptOptions,
): Promise<Attempt> {
  const { view, transcript, stderrLog, timeoutSeconds, cancel, activity } = options
  const controller = new AbortController()
  const stop = (why: StopReason) => controller.abort(why)
  const interruption = new AbortController()
  let graceTimer: NodeJS.Timeout | undefined
  const secrets = knownSecrets()
  let stderrEnd = ''
  const recorded = { bytes: 0, lines: 0 }
  let exceeded: string | undefined

  // The limit counts what is recorded, because a short line can become a much longer transcript
  // entry.
  const listen = (file: string, recordOf: (line: string) => string | undefined) => {
    const lines = new LineSplitter((batch) => {
      const clean = batch.map((line) => secrets.redactText(request.paths.toOutside(line)))
      const records = clean.flatMap((line) => recordOf(line) ?? [])
      for (const each of clean.flatMap((line) => launch.readActivity(line))) activity.add(each)
      if (launch.measureUsage) activity.noticeUsage(launch.measureUsage)
      const text = records.map((record) => `${record}\n`).join('')
      recorded.bytes += Buffer.byteLength(text)
      recorded.lines += records.length
      appendFileSync(file, text)
    })
    const onText = (text: string) => {
      exceeded ??= describeExceededLimit(recorded, lines.waiting)
      if (exceeded) stop('flood')
      else lines.add(text)
    }
    return { onText, end: () => exceeded || lines.end() }
  }
  const stdout = listen(transcript, (line) => {
    const record = launch.handleLine(line)
    if (launch.mustStop?.()) stop('unconfined')
    if (launch.mustInterrupt?.()) interruption.abort()
    clearTimeout(graceTimer)
    if (launch.isFinished()) graceTimer = setTimeout(stop, GRACE_MS, 'finished')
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
  const streams = capturedStreams(request.scratch, {
    input: request.paths.toInside(launch.input),
    onStdout: stdout.onText,
    onStderr: stderr.onText,
  })
  activity.add({ kind: 'action', text: 'starting the agent' })
  const exit = await runSandboxed(sandbox, {
    argv: launch.argv,
    streams,
    timeoutSeconds,
    stop: controller.signal,
    interrupt: interruption.signal,
    onRefusedHost: (host) =>
      activity.add({ kind: 'refusal', text: `refused a connection to ${host}` }),
  })
  const why: StopReason | undefined = controller.signal.reason
  stdout.end()
  stderr.end()
  clearTimeout(graceTimer)
  cancel.removeEventListener('abort', onCancel)

  const finished = launch.finish(
    exit.cause === 'exit' ? exit.exitCode : undefined,
    stderrEnd.trim(),
  )
  activity.endLaunch(finished.usage)
  const network = finished.wasAnswered ? undefined : exit.network
  // A refused host would be refused again.
  const apiError = network?.refused.length ? undefined : finished.apiError
  const outcome = { ...finished, network, apiError }
  const cutOff = (failure?: Refusal): Attempt => ({
    usage: outcome.usage,
    failure,
    endedByItself: false,
  })
  if (exceeded) return cutOff(tooMuchOutput(exceeded))
  if (why === 'unconfined') return cutOff(outcome.failure)
  const hadFinished = why !== 'cancelled' && launch.isFinished()
  if (hadFinished) return { ...outcome, endedByItself: true }
  if (exit.cause === 'exit') {
    const hasCrashed = signalOfStatus(exit.exitCode) !== undefined
    return hasCrashed ? cutOff(outcome.failure) : { ...outcome, endedByItself: true }
  }
  if (exit.cause === 'stopped') return cutOff(cancelled(cancel))
  return { ...cutOff(limitReached('timeout_seconds', 'the worker ran out of time')), network }
}

function describeExceededLimit({ bytes, lines }: { bytes: number; lines: number }, line: number) {
  if (line > MAX_OUTPUT.line) return `${inMebibytes(MAX_OUTPUT.line)} in one line`
  if (lines > MAX_OUTPUT.lines) return `${MAX_OUTPUT.lines} lines`
  return bytes > MAX_OUTPUT.bytes ? inMebibytes(MAX_OUTPUT.bytes) : undefined
}

function tooMuchOutput(exceeded: string): Refusal {
  return new Refusal({
    code: 'worker_limit_reached',
    reason: 'exhausted',
    detail: `the worker's output exceeded ${exceeded}`,
    remedy: 'Read the transcript to see what it repeated.',
  })
}

/** The commands that a merge, or a delivery without the method part, has to pass. */

import { join } from 'node:path'
import type { CommandCheck } from '#schemas/task-merged'
import { evidence, Refusal } from '../../base/errors/refusal.ts'
import { DISPATCHER, installedFile } from '../../base/installation/installation.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { shellCommand } from '../../base/text/text.ts'
import { progress } from '../../cli/output.ts'
import { FLOODED } from '../../kernel/check-output.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { cutLog, endOfLog, watchLog } from './check-log.ts'
import { runTree } from './process-tree.ts'

const LOG = 'output.log'
const TIMED_OUT = -1

export interface CheckSite {
  /** The merge or the delivery that the checks belong to. */
  attempt: Trace
  cwd: string
  signal: AbortSignal
  limitSeconds?: number
}

/** Runs the checks in order. The first that does not pass refuses, with `remedy`. */
export async function passChecks(commands: string[][], site: CheckSite, remedy: string) {
  const checks: CommandCheck[] = []
  for (const argv of commands) {
    if (site.signal.aborted) break
    const { check, error } = await runCheck(argv, checks.length + 1, site)
    checks.push(check)
    site.attempt.note({ checks })
    if (!error || site.signal.aborted) continue
    throw new Refusal({
      code: 'check_failed',
      reason: 'decision',
      detail: `the check ${shellCommand(argv)} did not pass`,
      evidence: error.evidence,
      remedy,
      causes: [error],
    })
  }
  if (site.signal.aborted) throw cancelled(site.signal)
  return checks
}

export function checksFolder(attempt: string): string {
  return join(attempt, 'checks')
}

async function runCheck(argv: string[], number: number, site: CheckSite) {
  const { attempt, cwd, signal, limitSeconds = 1800 } = site
  const command = shellCommand(argv)
  const trace = Trace.start(join(checksFolder(attempt.folder), `${number}`), {
    id: `${attempt.node.id}-check-${number}`,
    kind: `${attempt.node.kind}-check`,
    metadata: { check: command },
  })
  progress(`check ${number}: ${command}`)
  const log = join(trace.folder, LOG)
  const limit = AbortSignal.timeout(limitSeconds * 1000)
  const began = performance.now()
  using watch = watchLog(log)
  const stop = AbortSignal.any([signal, limit, watch.flooded])
  const status = await runTree({ argv: withOwnConcorde(argv), cwd, log, stop })
  const seconds = Math.round(performance.now() - began) / 1000
  const check: CommandCheck = { argv, exit_code: limit.aborted ? TIMED_OUT : status, seconds }
  const failure =
    check.exit_code === 0 ? undefined : await failureOf(check, log, watch.flooded.aborted)
  await cutLog(log)
  const error = failure?.toLink({ level: 'check', actor: command })
  trace.end({ status: error ? 'failed' : 'ok', error, artifacts: [LOG], data: { ...check } })
  return { check, error }
}

/** `concorde` need not be on PATH, and another one there may be of another version. */
function withOwnConcorde(argv: string[]): string[] {
  if (argv[0] !== 'concorde') return argv
  return [process.execPath, installedFile(DISPATCHER), ...argv.slice(1)]
}

async function failureOf(
  { exit_code, seconds }: CommandCheck,
  log: string,
  isFlood: boolean,
): Promise<Refusal> {
  const end = (await endOfLog(log)).trimEnd()
  const isTimeout = exit_code === TIMED_OUT
  const ending = isTimeout
    ? `ran out of time after ${seconds} s`
    : isFlood
      ? FLOODED
      : `ended with status ${exit_code}`
  return new Refusal({
    code: isTimeout ? 'check_timed_out' : 'check_failed',
    reason: isTimeout ? 'exhausted' : 'capability',
    detail: `it ${ending}, and ${end ? `its last words were:\n${end}` : 'printed nothing'}`,
    evidence: [evidence('check', log)],
    remedy: 'Read its log.',
  })
}

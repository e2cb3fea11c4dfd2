import { join } from 'node:path'
import type { CheckResult } from '#schemas/check-report'
import { Refusal } from '../../../base/errors/refusal.ts'
import { digestOfFile } from '../../../base/files/digest.ts'
import { chosenConfinement } from '../../../base/programs/confinement.ts'
import { listed } from '../../../base/text/text.ts'
import { reportActivity } from '../../../kernel/activity/record.ts'
import { commandText } from '../../../kernel/checks/failure.ts'
import { type CheckOutcome, recordCheck } from '../../../kernel/checks/record.ts'
import { Trace } from '../../../kernel/records/trace.ts'
import { storeTests } from '../../reports/summary.ts'
import { attemptCheck } from '../attempt/attempt.ts'
import type { BaseExport } from '../attempt/edits.ts'
import { moduleCheckFailure } from '../attempt/failure.ts'
import type { SelectedCheck } from '../select/selection.ts'
import { differingPaths, type Measurement, sourceDigest } from './measure.ts'
import { runOnBase } from './on-base.ts'
import type { CheckSite } from './site.ts'

export interface CheckOptions {
  /** A check that fails is run on this too. */
  base?: BaseExport
  /** Whether a check that has passed on the same content may be left out. */
  reuse?: boolean
}

export interface MeasuredCheck {
  check: SelectedCheck
  before: Measurement
  digestAgain(): Measurement
}

/** Runs one check and records it. Throws when its result could not be trusted. */
export function runCheck(
  measured: MeasuredCheck,
  site: CheckSite,
  options: CheckOptions,
): Promise<CheckOutcome<CheckResult>> {
  const { check } = measured
  const { id, module } = check
  const trace = Trace.start(join(site.folder, id), {
    id,
    kind: 'check',
    metadata: { check: id, module },
  })
  return recordCheck(trace, id, (logFile) => runAndCompare(measured, site, options, logFile))
}

async function runAndCompare(
  { check, before, digestAgain }: MeasuredCheck,
  site: CheckSite,
  options: CheckOptions,
  logFile: string,
) {
  const onRun = () => reportActivity('check', `check ${check.id}: ${commandText(check.argv)}`)
  if (!options.reuse) onRun()
  const execution = options.reuse
    ? await site.kept.attempt(check, site, { logFile, onRun })
    : await attemptCheck(check, site, logFile)
  const { status, exit_code, seconds } = execution
  const moved = differingPaths(before, digestAgain())
  if (moved.length > 0) throw staleEvidence(check.id, moved)

  const result: CheckResult = {
    check_id: check.id,
    module: check.module,
    status,
    exit_code,
    confinement: chosenConfinement().name,
    source_digest: sourceDigest(check, before),
    log: logFile,
    log_digest: digestOfFile(logFile),
    seconds,
  }
  if (execution.tests) result.tests = storeTests(logFile, execution.tests, execution.testsProblem)
  if ('isReused' in execution) return { result: { ...result, reused: true }, outcome: status }
  if (status === 'passed') return { result, outcome: status }
  reportActivity('note', `check ${check.id} ${status === 'timeout' ? 'ran out of time' : 'failed'}`)
  if (execution.needs) result.needs = execution.needs
  const base = options.base && (await runOnBase(check, result, await options.base.load(), site))
  if (base) result.base = base
  return { result, outcome: status, failure: moduleCheckFailure(check, execution, base) }
}

export function staleEvidence(subject: string, paths: string[]): Refusal {
  return new Refusal({
    code: 'stale_evidence',
    reason: 'environment',
    explanation: 'the result would be for files that have changed since',
    detail: `inputs changed while ${subject} ran: ${listed(paths)}`,
    remedy: 'Run the checks again when nothing else is writing to the worktree.',
  })
}

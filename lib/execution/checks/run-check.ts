import { join } from 'node:path'
import type { CheckResult } from '#schemas/check-report'
import { asRefusal, type Link, Refusal } from '../../base/errors/refusal.ts'
import { digestOfFile } from '../../base/files/digest.ts'
import { listed } from '../../base/text/text.ts'
import { progress } from '../../cli/output.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { type AttemptSite, attemptCheck } from './attempt.ts'
import { commandText, failureOf } from './failure.ts'
import { differingPaths, type Measurement, sourceDigest } from './measure.ts'
import { type Comparison, resultOnBase } from './on-base.ts'
import type { SelectedCheck } from './selection.ts'

const LOG = 'output.log'

export interface CheckSite extends AttemptSite {
  /** Each check gets a folder in this one, named by its id. */
  folder: string
  /** The base on which a check that fails is run too. */
  comparison: Comparison | undefined
}

export interface MeasuredCheck {
  check: SelectedCheck
  before: Measurement
  measureAgain(): Measurement
}

export interface CheckOutcome {
  result: CheckResult
  /** Why the check did not pass. */
  error: Link | undefined
}

/** Runs one check and records it. Throws when its result could not be trusted. */
export async function runCheck(measured: MeasuredCheck, site: CheckSite): Promise<CheckOutcome> {
  const { check } = measured
  const { id, module } = check
  const trace = Trace.start(join(site.folder, id), {
    id,
    kind: 'check',
    metadata: { check: id, module },
  })
  const linkOf = (refusal: Refusal) => refusal.toLink({ level: 'check', actor: id })
  try {
    progress(`check ${id}: ${commandText(check)}`)
    const { result, failure } = await execute(measured, site, join(trace.folder, LOG))
    const error = failure && linkOf(failure)
    trace.end({
      status: error ? 'failed' : 'ok',
      outcome: result.status,
      error,
      artifacts: [LOG],
      data: { ...result },
    })
    return { result, error }
  } catch (error) {
    trace.end({ status: 'failed', error: linkOf(asRefusal(error)), artifacts: [LOG] })
    throw error
  }
}

async function execute(
  { check, before, measureAgain }: MeasuredCheck,
  site: CheckSite,
  logFile: string,
) {
  const { status, exit_code, seconds, log } = await attemptCheck(check, site, logFile)
  const moved = differingPaths(before, measureAgain())
  if (moved.length > 0) throw staleEvidence(check.id, moved)

  const result: CheckResult = {
    check_id: check.id,
    module: check.module,
    status,
    exit_code,
    source_digest: sourceDigest(check, before),
    log: logFile,
    log_digest: digestOfFile(logFile),
    seconds,
  }
  if (status === 'passed') return { result, failure: undefined }
  const base = site.comparison && (await resultOnBase(check, result, site.comparison, site))
  if (base) result.base = base
  return { result, failure: failureOf(check, result, log) }
}

export function staleEvidence(subject: string, paths: string[]): Refusal {
  return new Refusal({
    code: 'stale_evidence',
    reason: 'environment',
    explanation: 'the result would speak of files that are no longer there',
    detail: `inputs changed while ${subject} ran: ${listed(paths)}`,
    remedy: 'Run the checks again when nothing else is writing to the worktree.',
  })
}

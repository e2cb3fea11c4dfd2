import { join } from 'node:path'
import { asRefusal, type Link, type Refusal } from '../../base/errors/refusal.ts'
import type { Trace } from '../records/trace.ts'

const LOG = 'output.log'

export interface CheckOutcome<Result> {
  result: Result
  /** Why the check did not pass. */
  error: Link | undefined
}

/** Runs a check with its log in the trace's folder, and ends the trace however the check ends. */
export async function recordCheck<Result extends object>(
  trace: Trace,
  name: string,
  run: (logFile: string) => Promise<{ result: Result; failure?: Refusal; outcome?: string }>,
): Promise<CheckOutcome<Result>> {
  const reporter = { level: 'check', actor: name } as const
  try {
    const { result, failure, outcome } = await run(join(trace.folder, LOG))
    const error = failure?.toLink(reporter)
    const status = error ? 'failed' : 'ok'
    trace.end({ status, outcome, error, artifacts: [LOG], data: { ...(result as object) } })
    return { result, error }
  } catch (error) {
    trace.end({ status: 'failed', error: asRefusal(error).toLink(reporter), artifacts: [LOG] })
    throw error
  }
}

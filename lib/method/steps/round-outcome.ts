import type { WorkerRound } from '#schemas/worker-round'
import secretPrompt from '../../../share/prompts/method/secret-written.md'
import outsideGrantPrompt from '../../../share/prompts/method/stray-writes.md'
import { type Link, passedOn } from '../../base/errors/refusal.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { Blocked } from '../../execution/runs/outcome.ts'
import type { Run } from '../../execution/runs/run.ts'
import { fillTemplate, firstBullets } from '../brief/markdown.ts'

/**
 * Ends the run if the round did not end `ok`. The worker's own words stay in the causes, out of the
 * run's summary.
 */
export function requireOk({ status, round, error }: WorkerRound): void {
  if (status === 'ok') return
  const cause = error as Link
  // The reasons why a result is invalid may quote the worker.
  const isInvalid = cause.code === 'worker_result_invalid'
  const what = isInvalid ? "the worker's result failed validation twice" : cause.detail
  const refusal = passedOn(cause, `in round ${round}, ${what}`)
  if (status === 'failed') throw refusal
  const remedy =
    'Make the decision that the worker asks for, then run it again. If the Specs lack a promise, add it first: concorde run specify --intent TEXT'
  throw new Blocked({ ...refusal.fields, remedy })
}

export function requireOutput<Output>(round: WorkerRound): Output {
  requireOk(round)
  return round.worker?.output as Output
}

/** `run-worker` knows neither the signal that stopped the run, nor that its budget was the run's. */
export function explainInRun(error: Link, { signal, budget }: Run): Link {
  if (error.code === 'cancelled' && signal.aborted) {
    return { ...error, detail: cancelled(signal).message }
  }
  if (!isOverBudget(error) || !budget.isSpent) return error
  const { code, detail, remedy } = budget.toRefusal().fields
  return { ...error, code, detail, recommendation: remedy }
}

export function isOverBudget(error: Link | null): boolean {
  return error?.code === 'worker_limit_reached' && / budget$| USD$/.test(error.detail)
}

export function explainViolations({ audit }: WorkerRound): string {
  const violations = audit?.violations ?? []
  const outside = violations.flatMap(({ secrets, change, detail }) =>
    secrets ? [] : `${change}: ${detail}`,
  )
  const leaks = violations.flatMap(({ secrets, detail }) => (secrets ? detail : []))
  const explain = (template: string, paths: string[]) =>
    paths.length > 0 ? [fillTemplate(template, { paths: firstBullets(paths) })] : []
  return [...explain(outsideGrantPrompt, outside), ...explain(secretPrompt, leaks)].join('\n')
}

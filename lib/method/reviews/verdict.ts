/** Combines the reviews of all Modules into the run's result. */

import type { EarlierIssues } from '#schemas/earlier-issues'
import type { ReviewOutcome } from '#schemas/review-outcome'
import type { ErrorCode } from '../../base/errors/codes.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { count, listed } from '../../base/text/text.ts'
import { hasPart } from '../../cli/load.ts'
import { Blocked } from '../../execution/runs/outcome.ts'
import type { Run } from '../../execution/runs/run.ts'
import { workflowNotes } from '../../workflow/notes.ts'

const OUTCOMES: ReviewOutcome[] = ['accepted', 'changes_required', 'incomplete']

interface ModuleOutput {
  module: string
  outcome: ReviewOutcome
  findings: unknown[]
  rejected: unknown[]
  earlier_issues: EarlierIssues | null
}

export interface Reviewed<Output extends ModuleOutput> {
  output: Output
  /** Why the review is incomplete. Findings made before the failure stay in the output. */
  failures: Refusal[]
}

export function combineReviews<Output extends ModuleOutput>(reviews: Reviewed<Output>[]) {
  const modules = reviews.map(({ output, failures }) =>
    failures.length > 0 ? { ...output, outcome: 'incomplete' as const } : output,
  )
  const verdict = OUTCOMES.findLast((each) => modules.some(({ outcome }) => outcome === each))
  const notes = modules.map(({ module, outcome, findings }) => ({
    kind: 'review',
    text: `${module}: ${outcome}, with ${count(findings.length, 'finding')}`,
    data: { module, outcome },
  }))
  return { verdict: verdict ?? 'accepted', modules, workflow: workflowNotes({ notes }) }
}

/** Returns the run's summary, or throws `code` if a review could not be finished. */
export function summarizeOrThrow(
  run: Run,
  reviews: Reviewed<ModuleOutput>[],
  code: ErrorCode,
): string {
  if (run.signal.aborted) throw cancelled(run.signal)
  const unfinished = reviews.filter(({ failures }) => failures.length > 0)
  const causes = unfinished.flatMap(({ failures }) => failures)
  if (causes[0]) {
    const ErrorClass = causes.every((cause) => cause instanceof Blocked) ? Blocked : Refusal
    const modules = unfinished.map(({ output }) => output.module)
    throw new ErrorClass({
      code,
      reason: causes[0].fields.reason,
      detail: `the review of ${listed(modules)} is incomplete: ${causes[0].message}`,
      remedy: `The findings so far are in the output. Fix the cause, then run: concorde run ${run.name} --modules ${modules.join(',')}`,
      causes,
    })
  }
  const { verdict, modules } = combineReviews(reviews)
  const total = (list: (output: ModuleOutput) => unknown[] | undefined) =>
    modules.flatMap((output) => list(output) ?? []).length
  const issues = hasPart(run.project.root, 'issues')
    ? `of earlier Issues, ${total((it) => it.earlier_issues?.carried)} carried and ${total((it) => it.earlier_issues?.resolved)} resolved`
    : 'no Issue was read or recorded, since the part issues is not installed'
  const [found, rejected] = [total((it) => it.findings), total((it) => it.rejected)]
  return `${verdict}, with ${count(found, 'finding')} and ${rejected} rejected; ${issues}`
}

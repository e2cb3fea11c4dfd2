import { count } from '../../../base/text/text.ts'
import { code, phrase, type SummaryFacts } from '../words/phrase.ts'
import { naming, type Rule } from './rule.ts'

export function aboutTask({
  state,
  closed,
  evidence,
  accepted,
  questions,
  warnings,
}: SummaryFacts): Rule[] {
  const { runs, blockers, merge, checks } = evidence
  const confined = [...runs, ...(checks?.results ?? []), ...(merge?.checks ?? [])]
  const last = closed ? undefined : runs.at(-1)
  const isUndelivered = state === 'open' || state === 'active'
  // A refused validation is told by what refused it, while that still holds.
  const isOperation = last && !['delivery', 'task-validation'].includes(last.name)
  const ending = last?.status === 'lost' ? 'was killed' : `ended as ${last?.status}`
  const hasStopped =
    last && (last.status === 'blocked' ? isOperation : !['ok', 'running'].includes(last.status))
  const unanswered = questions.filter(({ from, answer }) => from === 'session' && answer === null)
  return [
    [
      'task_failed',
      'problem',
      closed?.outcome === 'failed' && phrase`The task ended as failed, and was not merged.`,
    ],
    [
      'run_stopped',
      'problem',
      hasStopped &&
        phrase`The last run, ${code(last.name)}, ${ending}${last.error && phrase` with ${code(last.error)}`}.`,
    ],
    [
      'delivery_blocked',
      'problem',
      blockers.length > 0 &&
        phrase`Delivery is blocked: ${blockers[0]}${blockers.length > 1 && ` (and ${blockers.length - 1} more)`}.`,
    ],
    [
      'merge_failed',
      'problem',
      !closed &&
        merge?.status === 'failed' &&
        phrase`The last attempt to merge failed: ${merge.error ?? 'it was interrupted'}.`,
    ],
    [
      'exception_accepted',
      'problem',
      naming(
        [...new Set(accepted.map(({ id }) => id))],
        (ids) => phrase`A person accepted an exception for ${ids}.`,
      ),
    ],
    [
      'unreadable',
      'problem',
      warnings.length > 0 &&
        phrase`This summary is incomplete: ${warnings[0]}${warnings.length > 1 && ` (and ${warnings.length - 1} more)`}.`,
    ],
    [
      'no_sandbox',
      'notice',
      confined.some(({ confinement }) => confinement === 'copy') &&
        phrase`Workers or checks ran under the confinement ${code('copy')}, which has no sandbox.`,
    ],
    [
      'run_running',
      'notice',
      last?.status === 'running' &&
        phrase`${code(last.name)} is still running, so all of this may change.`,
    ],
    [
      'report_unanswered',
      'notice',
      unanswered.length > 0 &&
        phrase`The task's session waits for an answer to ${count(unanswered.length, 'report')}.`,
    ],
    [
      'not_delivered',
      'notice',
      isUndelivered && phrase`The task's present content has not been delivered.`,
    ],
  ]
}

import type { ChangedFile } from '#schemas/task-diff'
import type { Freshness, SummaryChange } from '#schemas/task-summary'
import { sum } from '../../../base/collections.ts'
import { count } from '../../../base/text/text.ts'
import type { SummaryFacts } from './phrase.ts'

export const VERDICT_WORDS = {
  accepted: 'accepted',
  changes_required: 'changes required',
  incomplete: 'incomplete',
}

export function formatHeadline(facts: SummaryFacts): string {
  const { change, checks, promises } = facts.evidence
  const { review } = facts.claims
  const files = listFiles(change)
  const passed = checks?.results.filter(({ status }) => status === 'passed') ?? []
  const scenarios = (promises ?? []).filter(
    (it) => it.kind === 'scenario' && it.change !== 'removed',
  )
  const proved = scenarios.filter(
    ({ proof }) => proof?.status === 'proved' && proof.freshness === 'current',
  )
  const checked = checks?.results.length
    ? `${passed.length} of ${count(checks.results.length, 'check')} passed`
    : 'no check applies'
  const parts = [
    change
      ? `${count(files.length, 'file')} changed (${describeLines(files)})`
      : 'Change not found',
    checks ? ifCurrent(checks.source.freshness, 'checks', checked) : 'not checked',
    scenarios.length > 0 &&
      `${proved.length} of ${count(scenarios.length, 'new or reworded scenario')} proved`,
    review
      ? ifCurrent(review.freshness, 'review', `review: ${VERDICT_WORDS[review.verdict]}`)
      : 'not reviewed',
  ]
  return `${parts.filter(Boolean).join('; ')}.`
}

/** A file that two Modules share counts once. */
export function listFiles(change: SummaryChange | null): ChangedFile[] {
  const all = change ? [...change.modules.flatMap(({ files }) => files), ...change.unowned] : []
  return [...new Map(all.map((file) => [file.path, file])).values()]
}

export function describeLines(files: ChangedFile[]): string {
  return `+${sum(files.map(({ added }) => added ?? 0))} -${sum(files.map(({ deleted }) => deleted ?? 0))}`
}

function ifCurrent(freshness: Freshness, subject: string, result: string): string {
  if (freshness === 'current') return result
  return `${subject} ${freshness === 'outdated' ? 'outdated' : 'possibly outdated'}`
}

import { count } from '../../../base/text/text.ts'
import { listFiles } from '../words/headline.ts'
import { phrase, type SummaryFacts } from '../words/phrase.ts'
import { describeAge, naming, type Rule } from './rule.ts'

export function aboutReview({ claims: { review }, evidence: { change } }: SummaryFacts): Rule[] {
  const files = listFiles(change).map(({ path }) => path)
  if (!review) {
    return [['review_missing', 'notice', files.length > 0 && phrase`No code review has run.`]]
  }
  const { modules, freshness, verdict, unreviewed } = review
  const oldest = modules.find(({ source }) => source.freshness === freshness)?.source
  const open = modules.flatMap(({ findings }) => findings).length
  const incomplete = modules
    .filter(({ outcome }) => outcome === 'incomplete')
    .map((it) => it.module)
  const partial = modules.filter(
    ({ base, source }) => source.freshness === 'current' && base && base !== change?.base,
  )
  return [
    [
      'changes_required',
      'problem',
      verdict === 'changes_required' &&
        phrase`The last review asks for changes, and has ${count(open, 'open finding')}.`,
    ],
    ['review_outdated', 'problem', oldest && describeAge('The review ran', oldest, files)],
    [
      'review_incomplete',
      'problem',
      naming([...incomplete, ...unreviewed], (ids) => phrase`No finished review covers ${ids}.`),
    ],
    [
      'review_partial',
      'notice',
      naming(
        partial.map((it) => it.module),
        (ids) => phrase`The review of ${ids} began at another commit than this change does.`,
      ),
    ],
    [
      'findings_open',
      'notice',
      verdict !== 'changes_required' &&
        open > 0 &&
        phrase`The last review left ${count(open, 'finding')} open.`,
    ],
  ]
}

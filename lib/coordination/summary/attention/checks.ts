import { listFiles } from '../words/headline.ts'
import { phrase, type SummaryFacts } from '../words/phrase.ts'
import { asOf, describeAge, naming, type Rule } from './rule.ts'

const SETTINGS = /^\.concorde\/(?:checks\/|(?:config|workers|preparation)\.json$)/

export function aboutChecks({ evidence: { checks, change } }: SummaryFacts): Rule[] {
  const files = listFiles(change).map(({ path }) => path)
  const settings: Rule = [
    'settings_changed',
    'notice',
    naming(
      files.filter((path) => SETTINGS.test(path)),
      (paths) => phrase`The change edits Concorde's checks or settings: ${paths}.`,
    ),
  ]
  if (!checks) {
    return [
      ['checks_missing', 'problem', files.length > 0 && phrase`No check has run on this change.`],
      settings,
    ]
  }
  const { source, results, not_run } = checks
  const failed = results.filter(({ status }) => status !== 'passed').map(({ check }) => check)
  const isCurrent = source.freshness === 'current'
  return [
    ['checks_outdated', 'problem', describeAge('The checks ran', source, files)],
    [
      'checks_failed',
      'problem',
      naming(failed, (ids) => phrase`${ids} did not pass${asOf(source)}.`),
    ],
    [
      'checks_none',
      'problem',
      isCurrent &&
        results.length + not_run.length === 0 &&
        files.length > 0 &&
        phrase`No check applies to this change, so nothing has tested it.`,
    ],
    [
      'checks_not_run',
      'notice',
      isCurrent &&
        naming(
          not_run.map(({ check }) => check),
          (ids) => phrase`${ids} did not run.`,
        ),
    ],
    settings,
  ]
}

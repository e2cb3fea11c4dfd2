/** What a reviewer should look at first. Each kind comes at most once, however large the change is. */
import type { TestChange } from '#schemas/proof'
import type { Attention, Source } from '#schemas/task-summary'
import { count } from '../../../base/text/text.ts'
import { listFiles } from './headline.ts'
import { code, codeList, type Phrase, phrase, type SummaryFacts } from './phrase.ts'

type Point = Omit<Attention, 'text'> & { text: Phrase }

/** A rule without a text does not apply. */
type Rule = [kind: string, level: Point['level'], text: Phrase | false | null | undefined]

const TEST_RULES: [TestChange['status'], Point['level'], string][] = [
  ['skipped', 'problem', 'Newly skipped'],
  ['gone', 'problem', 'Removed'],
  ['weakened', 'problem', 'Changed so that the old version fails'],
  ['unknown', 'notice', 'Edited, and the old version may fail'],
]

const SETTINGS = /^\.concorde\/(?:checks\/|(?:config|workers|preparation)\.json$)/

export function listAttention(facts: SummaryFacts): Point[] {
  const rules = [aboutTask, aboutChecks, aboutProof, aboutReview, aboutSpecs].flatMap((list) =>
    list(facts),
  )
  const points = rules.flatMap(([kind, level, text]) => (text ? { kind, level, text } : []))
  return ['problem', 'notice'].flatMap((level) => points.filter((it) => it.level === level))
}

function aboutTask({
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

function aboutChecks({ evidence: { checks, change } }: SummaryFacts): Rule[] {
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

function aboutProof({ evidence: { proof, promises, checks, change } }: SummaryFacts): Rule[] {
  const files = listFiles(change).map(({ path }) => path)
  if (!proof) {
    return [
      [
        'proof_missing',
        'notice',
        checks &&
          files.length > 0 &&
          phrase`No run has compared the tests with the base's, so a skipped or weakened test would not show here.`,
      ],
    ]
  }
  const when = asOf(proof.source)
  const changed = (promises ?? []).filter((it) => it.kind === 'scenario' && it.change !== 'removed')
  const unproved = changed.filter((it) => it.proof?.status !== 'proved').map(({ id }) => id)
  const held = changed.filter((it) => it.proof?.fails_without_change === false).map(({ id }) => id)
  const isToldWithChecks = checks?.source.freshness === proof.source.freshness
  return [
    [
      'proof_outdated',
      'problem',
      !isToldWithChecks &&
        describeAge("The tests were compared with the base's", proof.source, files),
    ],
    [
      'proof_lost',
      'problem',
      naming(
        proof.broken.map(({ id }) => id),
        (ids) => phrase`No longer proved${when}: ${ids}.`,
      ),
    ],
    [
      'scenario_unproved',
      'problem',
      naming(unproved, (ids) => phrase`New or reworded, and not proved${when}: ${ids}.`),
    ],
    [
      'check_loosened',
      'problem',
      naming(
        proof.loosened.map(({ check }) => check),
        (ids) => phrase`The change alters or removes ${ids}, and fails the earlier version${when}.`,
      ),
    ],
    ...TEST_RULES.map(([status, level, words]): Rule => {
      const names = proof.tests.filter((it) => it.status === status).map(({ name }) => name)
      return [
        `tests_${status}`,
        level,
        naming(
          names,
          (all) => phrase`${words}${when}: the ${names.length === 1 ? 'test' : 'tests'} ${all}.`,
        ),
      ]
    }),
    [
      'passes_without_change',
      'notice',
      naming(held, (ids) => phrase`The tests of ${ids} pass without the change too${when}.`),
    ],
  ]
}

function aboutReview({ claims: { review }, evidence: { change } }: SummaryFacts): Rule[] {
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

function aboutSpecs({ evidence: { promises, dependencies } }: SummaryFacts): Rule[] {
  const idsOf = (change: string) =>
    (promises ?? []).filter((it) => it.change === change).map(({ id }) => id)
  const pairsOf = (relation: string | null) =>
    (dependencies ?? [])
      .filter((it) => it.relation === relation)
      .map((it) => `${it.from} → ${it.to}`)
  return [
    [
      'dependency_undeclared',
      'problem',
      naming(
        pairsOf(null),
        (pairs) => phrase`New imports that the Specs do not declare: ${pairs}.`,
      ),
    ],
    [
      'promise_removed',
      'notice',
      naming(idsOf('removed'), (ids) => phrase`The change removes ${ids} from the Specs.`),
    ],
    [
      'promise_changed',
      'notice',
      naming(idsOf('changed'), (ids) => phrase`The change rewords ${ids}.`),
    ],
    [
      'dependency_declared',
      'notice',
      naming(pairsOf('uses'), (pairs) => phrase`New dependencies in the Specs: ${pairs}.`),
    ],
  ]
}

function naming(names: string[], say: (list: Phrase) => Phrase): Phrase | false {
  return names.length > 0 && say(codeList(names))
}

function asOf({ freshness }: Source): string {
  return freshness === 'current' ? '' : ' when last checked'
}

/** Nothing for a current result. `own` has the paths of the task's change. */
function describeAge(what: string, source: Source, own: string[]): Phrase | false {
  const { freshness, changed_since: paths } = source
  if (freshness === 'current') return false
  if (freshness === 'unknown')
    return phrase`${what} on content that may differ from the present one.`
  if (!paths) return phrase`${what} on earlier content.`
  if (paths.length === 0) return phrase`${what} before the task's goal was changed.`
  const owned = new Set(own)
  const edited = paths.filter((path) => owned.has(path))
  const whose = edited.length === 0 && ', all outside this change'
  const named = codeList([...edited, ...paths.filter((path) => !owned.has(path))], 3)
  return phrase`${what} on earlier content. Changed since${whose}: ${named}.`
}

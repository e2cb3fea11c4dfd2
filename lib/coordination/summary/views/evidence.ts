/** The part of the summary that Concorde vouches for. */
import type { TestChange } from '#schemas/proof'
import type { ChangedFile } from '#schemas/task-diff'
import type {
  Freshness,
  HostEvidence,
  JudgedScenario,
  Source,
  SummaryCheck,
  SummaryPromise,
} from '#schemas/task-summary'
import { count } from '../../../base/text/text.ts'
import { durationText } from '../../../kernel/traces/words.ts'
import { describeLines } from '../words/headline.ts'
import {
  code,
  codeList,
  type Item,
  type Phrase,
  phrase,
  type Section,
  type Tone,
} from '../words/phrase.ts'

const TEST_WORDS: Record<TestChange['status'], [label: string, tone: Tone, words: string]> = {
  skipped: ['skipped', 'bad', 'no longer runs'],
  gone: ['gone', 'bad', 'was removed'],
  weakened: ['weakened', 'bad', 'was changed, and its old version fails'],
  unknown: ['edited', 'doubtful', 'was edited, and its old version may fail'],
  new: ['new', 'doubtful', 'passes without the change too'],
}

const AGE_WORDS: Record<Freshness, string> = {
  current: 'on the present content',
  outdated: 'on earlier content',
  unknown: 'on content that may differ from the present one',
}

const UNKNOWN = ['This could not be read.']

export function outlineEvidence(evidence: HostEvidence): Section[] {
  const { merge, blockers } = evidence
  const mergeChecks = merge?.checks.map((check) => outlineCheck(check, 'current')) ?? []
  const blocking = blockers.map((text) => ({ text: [text] }))
  const mergeHeading = merge?.status === 'ok' ? 'the merged code' : 'the last attempt to merge'
  return [
    { heading: 'Promises', ...outlinePromises(evidence) },
    { heading: 'Other tests', ...outlineOtherTests(evidence) },
    { heading: 'Checks', ...outlineChecks(evidence) },
    ...(mergeChecks.length > 0
      ? [{ heading: `Checks of ${mergeHeading}`, items: mergeChecks }]
      : []),
    ...(blocking.length > 0 ? [{ heading: 'What else blocks delivery', items: blocking }] : []),
    { heading: 'Changed files', ...outlineFiles(evidence) },
    { heading: 'New dependencies between Modules', ...outlineDependencies(evidence) },
  ]
}

/** A result for other content says so itself, and never has the colour of a pass. */
export function labelFor(text: string, tone: Tone, freshness: Freshness): Item['label'] {
  if (freshness === 'current') return { text, tone }
  const age = freshness === 'outdated' ? 'outdated' : 'may be outdated'
  return { text: `${text}, ${age}`, tone: 'doubtful' }
}

export function describeSource({ run, freshness }: Source): Phrase {
  return phrase`From ${code(run)}, ${AGE_WORDS[freshness]}.`
}

function outlinePromises({ promises }: HostEvidence): Section {
  if (!promises) return { note: UNKNOWN }
  if (promises.length === 0) return { note: ['None is added, reworded or removed.'] }
  const rank = ({ change, kind, proof }: SummaryPromise) =>
    change === 'removed' ? 1 : kind !== 'scenario' ? 2 : proof?.status === 'proved' ? 3 : 0
  const hasOthers = promises.some(({ kind, change }) => kind !== 'scenario' && change !== 'removed')
  return {
    note: hasOthers ? ['Tests prove only scenarios, not requirements or contracts.'] : undefined,
    items: promises.toSorted((left, right) => rank(left) - rank(right)).map(outlinePromise),
  }
}

function outlinePromise(promise: SummaryPromise): Item {
  const { id, title, path, change, kind, proof, relied_on_by: reliant } = promise
  const needsProof = kind === 'scenario' && change !== 'removed'
  const unjudged: Item = {
    label: { text: 'not judged', tone: 'doubtful' },
    text: ['No run has looked for its tests.'],
  }
  return {
    label: { text: change === 'changed' ? 'reworded' : change },
    text: phrase`${title} (${code(id)} in ${code(path)}${change !== 'added' && reliant.length > 0 && phrase`; relied on by ${codeList(reliant)}`})`,
    details: proof ? outlineProof(proof) : needsProof ? [unjudged] : [],
  }
}

function outlineProof(scenario: JudgedScenario): Item[] {
  const { status, freshness, reason, fails_without_change: fails, tests } = scenario
  const onBase =
    fails === null
      ? 'Whether its tests fail without the change is not known.'
      : fails
        ? 'Its tests fail without the change.'
        : 'Its tests pass without the change too.'
  const tone = status !== 'proved' ? 'bad' : fails === false ? 'doubtful' : 'good'
  const why = reason
    ? `${reason[0]?.toUpperCase()}${reason.slice(1)}.`
    : status === 'proved' && onBase
  return [
    { label: labelFor(status, tone, freshness), text: phrase`${why}` },
    ...tests.map(({ name, path, line, status }) => ({
      text: phrase`Test "${name}" (${code(`${path}:${line}`)})${status !== 'passed' && `: ${status}`}`,
    })),
  ]
}

function outlineOtherTests({ proof }: HostEvidence): Section {
  if (!proof) return { note: ["No run has compared the tests with the base's."] }
  const { source, broken, loosened, tests, still_proved } = proof
  const { freshness } = source
  const order = Object.keys(TEST_WORDS)
  const items: Item[] = [
    ...broken.map((scenario) => ({
      label: labelFor(scenario.lost ? 'proof lost' : 'failed', 'bad', freshness),
      text: phrase`${code(scenario.id)}${scenario.reason && `: ${scenario.reason}`}`,
    })),
    ...loosened.map(({ check, change, path }) => ({
      label: labelFor('loosened', 'bad', freshness),
      text: phrase`${code(check)} was ${change} in ${code(path)}, and the change fails its earlier version`,
    })),
    ...tests
      .toSorted((left, right) => order.indexOf(left.status) - order.indexOf(right.status))
      .map(({ name, path, line, status }) => {
        const [label, tone, words] = TEST_WORDS[status]
        const place = path && phrase` (${code(line ? `${path}:${line}` : path)})`
        return { label: labelFor(label, tone, freshness), text: phrase`"${name}"${place} ${words}` }
      }),
  ]
  const others =
    still_proved > 0 && ` ${count(still_proved, 'unchanged scenario')} still had a proof.`
  const none = items.length === 0 && ' No newly skipped, removed or weakened test was found.'
  return { note: phrase`${describeSource(source)}${none}${others}`, items }
}

function outlineChecks({ checks }: HostEvidence): Section {
  if (!checks) return { note: ['None has run.'] }
  const { source, results, not_run } = checks
  const hasPassed = ({ status }: SummaryCheck) => Number(status === 'passed')
  const items: Item[] = [
    ...results
      .toSorted((left, right) => hasPassed(left) - hasPassed(right))
      .map((check) => outlineCheck(check, source.freshness)),
    ...not_run.map(({ check, reason }): Item => {
      return {
        label: { text: 'not run', tone: 'doubtful' },
        text: phrase`${code(check)}: ${reason}`,
      }
    }),
  ]
  return {
    note: phrase`${describeSource(source)}${items.length === 0 && ' No check applied.'}`,
    items,
  }
}

function outlineCheck(result: SummaryCheck, freshness: Freshness): Item {
  const { check, status, seconds, tests, fails_on_base } = result
  const facts = [
    tests && `${count(tests.passed, 'test')} passed`,
    tests?.failed && `${tests.failed} failed`,
    tests?.skipped && `${tests.skipped} skipped`,
    fails_on_base && 'fails on the base too',
    seconds !== null && durationText(seconds),
  ].filter(Boolean)
  const words = status === 'timeout' ? 'timed out' : status
  return {
    label: labelFor(words, status === 'passed' ? 'good' : 'bad', freshness),
    text: phrase`${code(check)}${facts.length > 0 && ` (${facts.join(', ')})`}`,
  }
}

function outlineFiles({ change }: HostEvidence): Section {
  if (!change) return { note: UNKNOWN }
  const { base, head, uncommitted, modules, unowned } = change
  const group = (name: Phrase, files: ChangedFile[]): Item => ({
    text: phrase`${name}: ${count(files.length, 'file')}, ${describeLines(files)}`,
    details: files.map((file) => ({
      text: phrase`${code(file.path)} ${file.added === null ? 'binary' : describeLines([file])}${file.change !== 'modified' && ` (${file.change})`}`,
    })),
  })
  const items = [
    ...modules
      .toSorted((left, right) => Number(right.in_task) - Number(left.in_task))
      .map(({ module, in_task, files }) =>
        group(phrase`${code(module)}${!in_task && ' (not a Module of this task)'}`, files),
      ),
    ...(unowned.length > 0 ? [group(['No Module'], unowned)] : []),
  ]
  const [from, to] = [base, head].map((commit) => code(commit.slice(0, 12)))
  const end = uncommitted ? ', with uncommitted work' : phrase`, up to ${to}`
  return {
    note: items.length > 0 ? phrase`Since ${from}${end}.` : phrase`None since ${from}.`,
    items,
  }
}

function outlineDependencies({ dependencies }: HostEvidence): Section {
  if (!dependencies) return { note: UNKNOWN }
  if (dependencies.length === 0) {
    return { note: ['None in the Specs, or in the imports that drift reads.'] }
  }
  const items = dependencies.map(
    ({ from, to, relation, at }): Item => ({
      label: relation ? { text: 'declared' } : { text: 'not declared', tone: 'bad' },
      text: phrase`${code(from)} ${relation ?? 'imports from'} ${code(to)}${at && phrase` (${code(at)})`}`,
    }),
  )
  return { items }
}

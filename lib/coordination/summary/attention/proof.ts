import type { TestChange } from '#schemas/proof'
import { listFiles } from '../words/headline.ts'
import { phrase, type SummaryFacts } from '../words/phrase.ts'
import { asOf, describeAge, naming, type Point, type Rule } from './rule.ts'

const TEST_RULES: [TestChange['status'], Point['level'], string][] = [
  ['skipped', 'problem', 'Newly skipped'],
  ['gone', 'problem', 'Removed'],
  ['weakened', 'problem', 'Changed so that the old version fails'],
  ['unknown', 'notice', 'Edited, and the old version may fail'],
]

export function aboutProof({
  evidence: { proof, promises, checks, change },
}: SummaryFacts): Rule[] {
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

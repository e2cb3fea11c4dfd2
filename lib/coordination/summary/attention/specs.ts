import { phrase, type SummaryFacts } from '../words/phrase.ts'
import { naming, type Rule } from './rule.ts'

export function aboutSpecs({ evidence: { promises, dependencies } }: SummaryFacts): Rule[] {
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

/** What a reviewer should look at first. Each kind comes at most once, however large the change is. */
import type { SummaryFacts } from '../words/phrase.ts'
import { aboutChecks } from './checks.ts'
import { aboutProof } from './proof.ts'
import { aboutReview } from './review.ts'
import type { Point } from './rule.ts'
import { aboutSpecs } from './specs.ts'
import { aboutTask } from './task.ts'

export function listAttention(facts: SummaryFacts): Point[] {
  const rules = [aboutTask, aboutChecks, aboutProof, aboutReview, aboutSpecs].flatMap((list) =>
    list(facts),
  )
  const points = rules.flatMap(([kind, level, text]) => (text ? { kind, level, text } : []))
  return ['problem', 'notice'].flatMap((level) => points.filter((it) => it.level === level))
}

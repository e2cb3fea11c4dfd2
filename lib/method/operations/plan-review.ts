/**
 * A plan is reviewed over several runs, and each run must answer every finding of the one before.
 */
import type { PlanReviewClaim } from '#schemas/plan-review-claim'
import type { PlanAnswer, PlanReviewOutput } from '#schemas/plan-review-output'
import answered from '../../../share/prompts/method/plan-review-answers.md'
import { Refusal } from '../../base/errors/refusal.ts'
import type { Run } from '../../execution/runs/run.ts'
import { fencedJson, fillTemplate } from '../brief/markdown.ts'
import type { Citations } from '../output/citations.ts'
import { createModuleValidator, validateEachOnce, validateUniqueIds } from '../output/validators.ts'
import type { OutputValidators } from '../steps/worker.ts'

type Pairs = [finding: string, text: string][]

export type Discussion = Pick<PlanReviewOutput, 'iteration' | 'previous' | 'answers'>

/**
 * Matches --accept and --reject to the findings of the review in --input. Each must be answered
 * once.
 */
export function loadDiscussion(run: Run, accept: Pairs, reject: Pairs): Discussion {
  const answersOf = (pairs: Pairs, answer: PlanAnswer['answer']) =>
    pairs.map(([finding, text]) => ({ finding: finding.trim().toUpperCase(), answer, text }))
  const answers = [...answersOf(accept, 'accepted'), ...answersOf(reject, 'rejected')]
  const [review, another] = run.inputs.filter(({ name }) => name === run.name)
  const earlier = review?.output as PlanReviewOutput | undefined
  const problems = [
    ...(another ? ['--input names more than one review'] : []),
    ...validateEachOnce(
      earlier?.findings.map(({ id }) => id) ?? [],
      answers.map(({ finding }) => finding),
      'the answers',
    ),
  ]
  if (problems.length === 0) {
    return { iteration: (earlier?.iteration ?? 0) + 1, previous: review?.run_id ?? null, answers }
  }
  throw new Refusal({
    code: 'iteration_mismatch',
    detail: `--accept and --reject do not match ${review ? `the review ${review.run_id}` : 'a first review'}: ${problems.join('; ')}`,
    remedy:
      'Name the last review with --input, and answer each of its findings once: --accept F1 "how the plan resolves it", or --reject F1 "why".',
  })
}

export function discussionText({ previous, answers }: Discussion): string {
  if (previous === null) return 'This is the first review of the plan: leave `responses` empty.'
  return fillTemplate(answered, { previous, answers: fencedJson(answers) })
}

export async function createPlanValidators(
  run: Run,
  { answers }: Discussion,
  citations: Citations,
): Promise<OutputValidators<PlanReviewClaim>> {
  const findUnknownModules = await createModuleValidator(run)
  const idsOf = (items: { finding: string }[]) => items.map(({ finding }) => finding)
  return {
    inconsistent_review: ({ responses, findings }) => [
      ...validateUniqueIds(findings),
      ...findUnknownModules(findings.flatMap(({ module }) => module ?? [])),
      ...validateEachOnce(idsOf(answers), idsOf(responses), '"responses"'),
      ...validateEachOnce(
        idsOf(responses.filter(({ outcome }) => outcome === 'maintained')),
        findings.flatMap(({ previous }) => previous ?? []),
        'the "previous" of the findings, which is for those that you maintain',
      ),
    ],
    unresolved_basis: ({ findings }) =>
      findings.map(({ id, kind, basis }) => {
        const problem = citations.validateBasis(basis, { isNeeded: kind === 'violation' })
        return !!problem && `${id}: ${problem}`
      }),
  }
}

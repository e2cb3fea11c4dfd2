import type { UnderstandClaim } from '#schemas/understand-claim'
import { count } from '../../base/text/text.ts'
import type { Run } from '../../execution/runs/run.ts'
import { createModuleValidator, validateEachOnce } from '../output/validators.ts'
import type { OutputValidators } from '../steps/worker.ts'

export async function createAssessmentValidators(
  run: Run,
  wantsPlan: boolean,
): Promise<OutputValidators<UnderstandClaim>> {
  const findUnknownModules = await createModuleValidator(run)
  return {
    unknown_modules: ({ modules, gaps, plan }) =>
      findUnknownModules([
        ...[...modules, ...gaps, ...(plan?.new_files ?? [])].map(({ module }) => module),
        ...(plan ? [plan, ...plan.steps].flatMap((part) => part.modules) : []),
      ]),
    inconsistent_assessment: ({ modules, sufficient, gaps, plan }) => [
      ...validateEachOnce(
        run.modules,
        modules.map(({ module }) => module).filter((id) => run.modules.includes(id)),
        '"modules"',
      ),
      sufficient !== (gaps.length === 0) &&
        '"gaps" must be empty exactly when "sufficient" is true',
      plan === null && wantsPlan && sufficient && 'the Specs suffice, so "plan" is required',
      plan !== null && !wantsPlan && 'no plan was asked for, so "plan" must be null',
      plan !== null && !sufficient && 'the Specs do not suffice, so "plan" must be null',
    ],
  }
}

export function summarizeAssessment({ gaps, plan }: UnderstandClaim): string {
  if (gaps.length > 0) return `The assessment names ${count(gaps.length, 'Spec gap')}`
  return `The assessment names no Spec gap${plan ? `, and plans ${count(plan.steps.length, 'step')}` : ''}`
}

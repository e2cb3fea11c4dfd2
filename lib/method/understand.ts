import type { UnderstandClaim } from '#schemas/understand-claim'
import { count } from '../base/text/text.ts'
import type { Run } from '../execution/runs/run.ts'
import { eachOnce, moduleObjections } from './objections.ts'
import type { Scrutiny } from './worker-steps.ts'

export async function assessmentScrutiny(
  run: Run,
  wantsPlan: boolean,
): Promise<Scrutiny<UnderstandClaim>> {
  const unknown = await moduleObjections(run)
  return {
    unknown_modules: ({ modules, gaps, plan }) =>
      unknown([
        ...[...modules, ...gaps, ...(plan?.new_files ?? [])].map(({ module }) => module),
        ...(plan ? [plan, ...plan.steps].flatMap((part) => part.modules) : []),
      ]),
    inconsistent_assessment: ({ modules, sufficient, gaps, plan }) => [
      ...eachOnce(
        run.modules,
        modules.map(({ module }) => module).filter((id) => run.modules.includes(id)),
        '"modules"',
      ),
      sufficient !== (gaps.length === 0) &&
        '"gaps" must be empty exactly when "sufficient" is true',
      plan === null && wantsPlan && sufficient && 'the Specs suffice, so the plan is owed',
      plan !== null && !wantsPlan && 'no plan was asked for, so "plan" must be null',
      plan !== null && !sufficient && 'the Specs do not suffice, so "plan" must be null',
    ],
  }
}

export function assessmentSummary({ gaps, plan }: UnderstandClaim): string {
  if (gaps.length > 0) return `The assessment names ${count(gaps.length, 'Spec gap')}`
  return `The assessment names no Spec gap${plan ? `, and plans ${count(plan.steps.length, 'step')}` : ''}`
}

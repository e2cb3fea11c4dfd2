import type { Envelope } from '#schemas/envelope'
import type { Validation } from '#schemas/validation-result'
import type { Run } from '../execution/runs/run.ts'
import { call } from './toolbox.ts'

/** What `spec-validation` finds in the run's worktree. */
export async function validateSpecs(run: Run) {
  run.step('validating the Specs')
  const { findings, result } = await call<Envelope>(run, 'spec-validation', {})
  return {
    loads: !(result as unknown as Validation).load_error,
    errors: findings.filter(({ severity }) => severity === 'error'),
    warnings: findings.filter(({ severity }) => severity !== 'error'),
  }
}

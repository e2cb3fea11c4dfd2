import { callCommand } from '../cli/call.ts'
import type { Run } from '../execution/runs/run.ts'

/** What `spec-validation` finds in the run's worktree. */
export async function validateSpecs(run: Run) {
  run.step('validating the Specs')
  const { findings, result } = await callCommand(run, 'spec-validation', {})
  return {
    loads: !result.load_error,
    errors: findings.filter(({ severity }) => severity === 'error'),
    warnings: findings.filter(({ severity }) => severity !== 'error'),
  }
}

import type { Finding } from '#schemas/envelope'
import type { ErrorCode } from '../../base/errors/codes.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'

export async function validateSpecs(run: Run) {
  run.step('validating the Specs')
  const { findings, result } = await callCommand(run, 'spec-validation', {})
  return {
    loads: !result.load_error,
    errors: findings.filter(({ severity }) => severity === 'error'),
    warnings: findings.filter(({ severity }) => severity !== 'error'),
  }
}

export function toSpecRefusal(finding: Finding, code: ErrorCode = 'structural_error'): Refusal {
  const { rule_id, source: path, line, message, remediation: remedy } = finding
  return new Refusal({ code, detail: `${rule_id}: ${message}`, remedy, location: { path, line } })
}

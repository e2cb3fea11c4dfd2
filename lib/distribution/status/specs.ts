import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { SpecStatus } from '#schemas/status'
import { unlessDamaged } from '../../base/files/stored.ts'
import { UPDATE_MARK } from '../../base/project/file-names.ts'
import { type Focus, readPresentFocus } from '../../base/project/focus.ts'
import { callCommand } from '../../cli/call.ts'
import { recordProblem, type Scope } from './scope.ts'

const MAX_FINDINGS = 10

export async function readSpecStatus(scope: Scope): Promise<SpecStatus | null> {
  // A validation that passes deletes the update's marker file, and `status` must change nothing.
  if (!scope.isSetUp || !scope.parts.includes('spec') || isUpdateUnvalidated(scope.root))
    return null
  const report = await callCommand(scope, 'spec-validation', {}).catch(
    recordProblem(scope, 'the Specs'),
  )
  if (!report) return null
  const findings = ['error', 'warning'].flatMap((wanted) =>
    report.findings.filter(({ severity }) => severity === wanted),
  )
  return { ...report.result.summary, findings: findings.slice(0, MAX_FINDINGS) }
}

export function readFocusStatus(scope: Scope): Focus | null {
  return (
    unlessDamaged(() => readPresentFocus(scope.root), recordProblem(scope, 'the focus')) ?? null
  )
}

export function isUpdateUnvalidated(root: string): boolean {
  return existsSync(join(root, UPDATE_MARK))
}

/** Whether `concorde fix` would change anything, and whether the Specs would then be valid. */
export async function previewFix(scope: Scope) {
  // It refuses Specs that it cannot load, which the validation has reported already.
  const preview = await callCommand(scope, 'fix', { 'dry-run': true }).catch(() => undefined)
  const helps = preview !== undefined && preview.result.mends.length > 0
  return { helps, fixesAll: helps && preview.status !== 'invalid' }
}

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { PARTS } from '../../base/parts.ts'
import { callCommand } from '../../cli/call.ts'
import { type CheckResult, type ProjectCheckContext, toFinding } from '../machine/check.ts'

/** Issues are read from the last commit, so the check `records` does not see their damage. */
export async function checkIssues({ project }: ProjectCheckContext): Promise<CheckResult> {
  if (!existsSync(join(project.primary, '.concorde'))) return { summary: 'there are none' }
  const caller = { root: project.primary, parts: PARTS }
  const { unreadable = [] } = await callCommand(caller, 'issues list', {})
  const findings = []
  for (const fault of unreadable) {
    // The list only names the record. Showing it gives the refusal, with its remedy.
    const [issue = ''] = /I-\w+/.exec(fault) ?? []
    const refusal = await callCommand(caller, 'issues show', { issue }).then(
      () => undefined,
      toFinding,
    )
    if (refusal) findings.push(refusal)
  }
  return findings.length > 0 ? { findings } : { summary: 'none is damaged' }
}

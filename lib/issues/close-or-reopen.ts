import type { Disposition } from '#schemas/issue'
import type { IssueDisposed } from '#schemas/issue-disposed'
import { Refusal } from '../base/errors/refusal.ts'
import { redact } from '../base/secrets/known.ts'
import type { Context } from '../cli/context.ts'
import type { Input, Parameters } from '../cli/declaration.ts'
import { lockPrimary, WAIT_PARAMETER } from '../kernel/primary/lock.ts'
import { ISSUE_PARAMETER } from './command.ts'
import { requireIssue } from './read.ts'
import { saveIssue } from './save.ts'

export const DISPOSITION_PARAMETERS = {
  issue: ISSUE_PARAMETER,
  note: { type: 'string', value: 'TEXT', required: true, help: 'The reason, in a sentence.' },
  evidence: {
    type: 'list',
    value: 'REF...',
    required: true,
    help: 'Supporting evidence, such as a commit, a run or a path.',
  },
  wait: WAIT_PARAMETER,
} as const satisfies Parameters

interface Request extends Input<typeof DISPOSITION_PARAMETERS> {
  reason: Disposition['reason']
  'duplicate-of'?: string
}

/** Also moves the record to the folder for its new status. */
export async function closeOrReopenIssue(
  { project, locks }: Context,
  request: Request,
): Promise<IssueDisposed> {
  const { issue: id, reason, note, evidence, wait, 'duplicate-of': duplicate_of = null } = request
  const [verb, status] =
    reason === 'reopened' ? (['reopen', 'open'] as const) : (['close', 'closed'] as const)
  const holder = `concorde issues ${verb}`
  using _primary = await lockPrimary(project, { holder, waitSeconds: wait, locks })
  const { issue } = await requireIssue(project, id)
  if (issue.status === status) {
    throw new Refusal({
      code: `${status}_issue`,
      detail: `the Issue ${id} is already ${status}`,
      remedy: `See its history with: concorde issues show ${id} --format text`,
    })
  }
  if (duplicate_of) await requireIssue(project, duplicate_of)

  const created_at = new Date().toISOString()
  const disposition = { reason, note, evidence, duplicate_of, actor: 'main-agent', created_at }
  const updated = { ...issue, status, dispositions: [...issue.dispositions, redact(disposition)] }
  const subject = `${verb} Issue ${id}${status === 'closed' ? ` (${reason})` : ''}`
  const { revision, path } = await saveIssue(project, updated, subject)
  return { issue_id: id, status, revision, path }
}

import type { ResolvedIssue } from '#schemas/task-merged'
import { asRefusal } from '../../base/errors/refusal.ts'
import { callCommand } from '../../cli/call.ts'
import type { ClosingContext } from './context.ts'

/**
 * Closes the Issues that a merged task resolves. A failure is only a warning, because the merge is
 * done.
 */
export async function resolveIssues(context: ClosingContext): Promise<void> {
  const { task, plan, resolved, warnings } = context
  if (plan.outcome !== 'merged') return
  for (const id of task.record.resolves) {
    const warn = (reason: string) =>
      warnings.push(
        `The Issue ${id} could not be closed: ${reason}. Close it with: concorde issues close ${id} --reason resolved --note TEXT --evidence ${task.record.closed?.primary_commit}`,
      )
    // Issues are committed in the primary checkout, so it would be closed on the wrong branch.
    if (plan.elsewhere) warn(`the primary checkout is not on ${plan.elsewhere.branch}`)
    else {
      await resolveIssue(context, id).then(
        (issue) => resolved.push(issue),
        (error) => warn(asRefusal(error).message),
      )
    }
  }
}

async function resolveIssue(
  { project, task, mergeLock }: ClosingContext,
  id: string,
): Promise<ResolvedIssue> {
  const { record } = task
  const shown = await callCommand(project, 'issues show', { issue: id })
  const { revision } =
    shown.issue.status === 'closed'
      ? shown
      : await callCommand({ root: project.root, locks: [mergeLock] }, 'issues close', {
          issue: id,
          reason: 'resolved',
          note: `Resolved by the task ${record.id}. ${record.closed?.note}`,
          evidence: [record.closed?.primary_commit ?? ''],
        })
  return { issue_id: id, status: 'closed', revision }
}

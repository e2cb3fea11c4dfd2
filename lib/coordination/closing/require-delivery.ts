import type { TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { findBranchCommit } from '../../base/git/refs.ts'
import { deliveriesOf } from '../../kernel/delivery/deliveries.ts'
import { remedyInWorktree } from '../tasks/missing-worktree.ts'

/** The head of the task's branch, which must be a delivery commit that verifies. */
export async function requireDelivery(root: string, record: TaskRecord): Promise<string> {
  const { id, branch, base_commit } = record
  const deliver = 'run: concorde delivery (without the part method: concorde task deliver)'
  const refuse = (code: string, detail: string, remedy = remedyInWorktree(record, deliver)) =>
    new Refusal({ code, reason: 'decision', detail, remedy })
  const head = await findBranchCommit(root, branch)
  if (!head) {
    const remedy = `Restore it with: git branch ${branch} COMMIT, or end the task with: concorde task close ${id}`
    throw refuse('not_merged', `the branch ${branch} no longer exists`, remedy)
  }
  const latest = (await deliveriesOf(root, id, base_commit, head)).at(-1)
  if (!latest) throw refuse('not_merged', `the task ${id} has not been delivered`)
  if (latest.commit !== head) {
    throw refuse(
      'not_merged',
      `${branch} has gone on to ${head} since the delivery ${latest.commit}`,
    )
  }
  if (latest.mismatches.length === 0) return head
  const mismatches = latest.mismatches.join('; ')
  throw refuse('delivery_unverified', `the delivery ${head} does not verify: ${mismatches}`)
}

/** A task's own branch contains its delivery, so the task would end as merged with nothing merged. */
export function refusalIfOwnBranch(record: TaskRecord, primaryBranch: string): Refusal | undefined {
  if (primaryBranch !== record.branch) return undefined
  return new Refusal({
    code: 'primary_dirty',
    reason: 'decision',
    detail: `the primary checkout is on ${record.branch}, the task's own branch`,
    remedy: 'Switch to the branch that is to have the change.',
  })
}

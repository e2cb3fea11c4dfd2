import type { Merging } from '#schemas/task'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import type { LockedTask } from '../closing/locks.ts'
import { updateTaskRecord } from '../closing/write-records.ts'
import { undoPartialCheckout } from './fast-forward.ts'
import { findTarget } from './target.ts'
import { removeMergeWorktree } from './worktree.ts'

/** Clears away a merge that has not moved the branch, and reopens the task. If that fails, it stays `merging`. */
export async function undoMerge(locked: LockedTask, merging: Merging): Promise<void> {
  const { root } = locked.project
  const { record } = locked.task
  const { branch, before, after } = merging
  try {
    await removeMergeWorktree(root, record, merging)
    const target = after === null ? undefined : await findTarget(root, branch)
    if (after && target?.checkout && target.head === before) {
      await undoPartialCheckout(target.checkout, before, after)
    }
  } catch (error) {
    throw rollbackFailed(record.id, asRefusal(error))
  }
  await updateTaskRecord(locked, () => ({ state: 'open', merging: null }))
}

export function rollbackFailed(id: string, cause: Refusal): Refusal {
  return new Refusal({
    code: 'rollback_failed',
    reason: 'environment',
    explanation: 'an undo never overwrites uncommitted work',
    detail: `the unfinished merge of ${id} could not be undone, so the task is still merging`,
    remedy: `Fix the cause, then run: concorde task merge ${id} --abort`,
    causes: [cause],
  })
}

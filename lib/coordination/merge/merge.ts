/**
 * The main path of `task merge`: look for blockers, create the merge commit, run the checks, close
 * the task. A failure before the close undoes the merge.
 *
 * The task's record holds a `Merging` throughout, so that recovery.ts can finish or undo a killed
 * merge. In it, `checked` is the task's delivery commit, `before` is the primary branch's commit
 * before the merge, and `after` is the merge commit, or null until that exists.
 */
import type { Merging } from '#schemas/task'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { listed } from '../../base/text/text.ts'
import type { Trace } from '../../kernel/records/trace.ts'
import { type ClosingPlan, mergedNote } from '../closing/context.ts'
import { findFreeHistoryKey } from '../closing/history.ts'
import type { LockedTask } from '../closing/locks.ts'
import { deliveryCommand } from '../closing/require-delivery.ts'
import { buildFinalLog, updateTaskRecord } from '../closing/write-records.ts'
import { remedyInWorktree } from '../tasks/missing-worktree.ts'
import { listUncommittedPaths } from '../tasks/uncommitted.ts'
import { recordAttempt } from './attempts.ts'
import { inspectMerge } from './blockers.ts'
import { requireChecksPass } from './checks.ts'
import {
  closeMergedTask,
  collectFollowUpWarnings,
  type MergeSummary,
  resumeClosing,
} from './close-merged-task.ts'
import { commitMerge } from './commit.ts'
import { readMergeProgress } from './progress.ts'
import { undoFailedMerge } from './undo.ts'

export async function mergeTask(locked: LockedTask, checks: string[][], signal: AbortSignal) {
  const { project, task } = locked
  // An earlier merge passed its checks, and was interrupted while closing the task.
  if (task.record.closed) return resumeClosing(locked)
  const { blockers, checked, branch, before, contained } = await inspectMerge(project, task)
  if (blockers.length > 0 || !checked) throw blockers[0]
  const merging: Merging = {
    before,
    checked,
    branch,
    // If the primary branch already contains the delivery, no merge commit is needed.
    after: contained ? before : null,
    history: findFreeHistoryKey(project, task.record.id),
    checks,
    since: new Date().toISOString(),
    pid: process.pid,
  }
  return commitCheckAndClose(locked, merging, signal)
}

/** Also called by --resume, when the merge commit may already exist. */
export async function commitCheckAndClose(
  locked: LockedTask,
  merging: Merging,
  signal: AbortSignal,
) {
  const { task } = locked
  const { before, checked, branch, history, since } = merging
  const note = mergedNote(checked, branch)
  const plan: ClosingPlan = {
    by: 'merge',
    outcome: 'merged',
    note,
    errors: [],
    history,
    logEntryAt: since,
  }
  const summary = await recordAttempt(task, 'merge', async (attempt): Promise<MergeSummary> => {
    await updateTaskRecord(locked, () => ({ state: 'merging', merging }))
    try {
      if (merging.after === null) {
        plan.committedLog = buildFinalLog(task, plan, since)
        merging.after = await commitMerge(locked, merging, plan.committedLog)
        await updateTaskRecord(locked, () => ({ merging }))
      }
      attempt.refer('commit', merging.after)
      const checks = await runMergeChecks(locked, merging, attempt, signal)
      return { before, after: merging.after, contained: merging.after === before, checks }
    } catch (error) {
      throw await undoFailedMerge(locked, merging, asRefusal(error))
    }
  })
  const merged = await closeMergedTask(locked, plan, summary)
  const followUps = await collectFollowUpWarnings(locked, checked)
  return { ...merged, warnings: [...merged.warnings, ...followUps] }
}

async function runMergeChecks(
  locked: LockedTask,
  merging: Merging,
  attempt: Trace,
  signal: AbortSignal,
) {
  const { root } = locked.project
  const { record } = locked.task
  const remedy = remedyInWorktree(
    record,
    `fix the failure (git merge ${merging.branch} gives you the code that was checked), then run: ${deliveryCommand(root)}`,
  )
  const checks = await requireChecksPass(merging.checks, { attempt, cwd: root, signal }, remedy)
  // The checks only count if nobody, including a check, changed the checkout while they ran.
  const [{ commit = merging.before }, changed] = await Promise.all([
    readMergeProgress(root, record.id, merging),
    // Git does not update submodules in a merge, so an outdated one is expected here.
    listUncommittedPaths(root, { withoutSubmodules: true }),
  ])
  if (commit === merging.after && changed.length === 0) return checks
  throw new Refusal({
    code: 'check_failed',
    reason: 'decision',
    detail: `the primary checkout changed while the checks ran: ${listed(changed) || 'HEAD'}`,
    remedy: `Commit or discard the change, or add it to .gitignore if a check wrote it. Then run: concorde task merge ${record.id}`,
  })
}

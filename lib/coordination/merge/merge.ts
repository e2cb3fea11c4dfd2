import type { Merging } from '#schemas/task'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { listed } from '../../base/text/text.ts'
import type { Trace } from '../../kernel/records/trace.ts'
import { type ClosingPlan, mergedNote } from '../closing/context.ts'
import { findFreeHistoryKey } from '../closing/history.ts'
import type { LockedTask } from '../closing/locks.ts'
import { buildFinalLog, updateTaskRecord } from '../closing/write-records.ts'
import { remedyInWorktree } from '../tasks/missing-worktree.ts'
import { listUncommittedPaths } from '../tasks/uncommitted.ts'
import { recordAttempt } from './attempts.ts'
import { inspectMerge } from './blockers.ts'
import { passChecks } from './checks.ts'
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
  if (task.record.closed) return resumeClosing(locked)
  const { blockers, checked, branch, before, contained } = await inspectMerge(project, task)
  if (blockers.length > 0 || !checked) throw blockers[0]
  const merging: Merging = {
    before,
    checked,
    branch,
    after: contained ? before : null,
    history: findFreeHistoryKey(project, task.record.id),
    checks,
    since: new Date().toISOString(),
    pid: process.pid,
  }
  return commitCheckAndClose(locked, merging, signal)
}

/** Makes the merge commit unless it exists, checks it, and ends the task; or undoes it all. */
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
  return {
    ...merged,
    warnings: [...merged.warnings, ...(await collectFollowUpWarnings(locked, checked))],
  }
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
    `put it right, if need be after: git merge ${merging.branch}. Then deliver again.`,
  )
  const checks = await passChecks(merging.checks, { attempt, cwd: root, signal }, remedy)
  const [{ commit = merging.before }, changed] = await Promise.all([
    readMergeProgress(root, record.id, merging),
    // A merge that moves a submodule does not check it out.
    listUncommittedPaths(root, 'ignored'),
  ])
  if (commit === merging.after && changed.length === 0) return checks
  throw new Refusal({
    code: 'check_failed',
    reason: 'decision',
    detail: `the primary checkout changed while the merge was checked: ${listed(changed) || 'HEAD'}`,
    remedy: 'Commit or discard that, have Git ignore what a check writes, and merge again.',
  })
}

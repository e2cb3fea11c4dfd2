/**
 * The main path of `task merge`:
 *
 * 1. Work out the merged tree, and look for blockers.
 * 2. Make the merge commit in a private worktree, and check it there.
 * 3. Fast-forward the target branch to that commit. Until here, nothing of the user's has changed.
 * 4. Close the task.
 *
 * From step 2 on, the task's record holds a `Merging` for recovery.ts. In it, `checked` is the
 * delivery commit, `before` is the target's commit before the merge, and `after` is the merge commit,
 * or null until that has passed its checks.
 */

import type { Merging } from '#schemas/task'
import type { TaskMerged } from '#schemas/task-merged'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { commitTree } from '../../base/git/commit.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { progress } from '../../cli/output.ts'
import type { Trace } from '../../kernel/records/trace.ts'
import { committedLogPath } from '../closing/history.ts'
import type { LockedTask } from '../closing/locks.ts'
import { buildFinalLog, updateTaskRecord } from '../closing/write-records.ts'
import { recordAttempt } from './attempts.ts'
import { inspectMerge } from './blockers.ts'
import {
  closeMergedTask,
  closingPlanOf,
  type MergeSummary,
  resumeClosing,
} from './close-merged-task.ts'
import { commitMerge } from './commit.ts'
import { moveTarget } from './fast-forward.ts'
import { requireDeliveryRules } from './hand-made.ts'
import type { MergedTree } from './merged-tree.ts'
import { mergeMessage } from './message.ts'
import { checkTarget, findTarget } from './target.ts'
import { undoMerge } from './undo.ts'
import { verifyMerge } from './verify.ts'
import { createMergeWorktree, newWorktreeSuffix, removeMergeWorktree } from './worktree.ts'

/** How often a merge starts when the target branch keeps getting new commits during the checks. */
const MAX_STARTS = 3

export interface MergeRequest {
  /** The commands that must pass, besides the project's checks. */
  checks: string[][]
  into?: string
}

interface MergeWork {
  merging: Merging
  /** Absent if the target already contains the delivery. */
  merged?: MergedTree
  /** The decision log to commit. */
  log: string
  signal: AbortSignal
}

export async function mergeTask(
  locked: LockedTask,
  request: MergeRequest,
  signal: AbortSignal,
): Promise<TaskMerged> {
  // An earlier merge moved the branch, and was interrupted while closing the task.
  if (locked.task.record.closed) return resumeClosing(locked)
  for (let start = 1; ; start++) {
    try {
      return await mergeOnce(locked, request, signal)
    } catch (error) {
      if (asRefusal(error).code !== 'merge_diverged' || start === MAX_STARTS) throw error
      progress('the branch got new commits during the checks, so the merge starts again')
    }
  }
}

async function mergeOnce(locked: LockedTask, { checks, into }: MergeRequest, signal: AbortSignal) {
  const { project, task } = locked
  const inspection = await inspectMerge(project, task, { into, isDryRun: false })
  const { blockers, delivery, target, merged, historyKey } = inspection
  if (blockers.length > 0 || !delivery || !target) throw blockers[0]
  if (merged) await requireDeliveryRules(locked, delivery, signal)
  const merging: Merging = {
    before: target.head,
    checked: delivery,
    branch: target.branch,
    after: null,
    history: historyKey,
    checks,
    since: new Date().toISOString(),
    pid: process.pid,
    worktree_suffix: newWorktreeSuffix(),
  }
  const plan = closingPlanOf(merging)
  const log = buildFinalLog(task, plan, merging.since)
  let skippedHooks: string[] = []
  const summary = await recordAttempt(locked, 'merge', async (attempt) => {
    await updateTaskRecord(locked, () => ({ state: 'merging', merging }))
    try {
      const checked = await commitAndVerify(locked, { merging, merged, log, signal }, attempt)
      // After a kill, --resume reads the result from here.
      attempt.note({ ...checked })
      if (signal.aborted) throw cancelled(signal)
      skippedHooks = await moveBranch(locked, merging, checked.after)
      return checked
    } catch (error) {
      throw await undoFailedMerge(locked, merging, asRefusal(error))
    }
  })
  const result = await closeMergedTask(locked, { ...plan, committedLog: merged && log }, summary)
  return { ...result, warnings: [...skippedHooks, ...result.warnings] }
}

async function commitAndVerify(
  locked: LockedTask,
  work: MergeWork,
  attempt: Trace,
): Promise<MergeSummary> {
  const { project } = locked
  const { record } = locked.task
  const { merging, merged, log, signal } = work
  const { before, checked: delivery, branch } = merging
  const combined = merged?.combined ?? []
  const message = mergeMessage(project.root, locked.task, delivery)
  const unsigned = merged?.tree
    ? await commitTree(project.root, { tree: merged.tree, parents: [before, delivery], message })
    : undefined
  const folder = await createMergeWorktree(project, record, merging, unsigned ?? before)
  const commit = unsigned
    ? await commitMerge(folder, {
        merging,
        unsigned,
        combined,
        log: { path: committedLogPath(merging.history), text: log },
        retry: `concorde task merge ${record.id}`,
        message: mergeMessage(folder, locked.task, delivery),
      })
    : before
  attempt.refer('commit', commit)
  const results = await verifyMerge(locked, { folder, commit, merging, attempt, signal })
  await removeMergeWorktree(project.root, record, merging)
  return { branch, before, after: commit, contained: !unsigned, combined, ...results }
}

/** The checks may have taken long, so the target is looked at again. */
async function moveBranch(locked: LockedTask, merging: Merging, after: string): Promise<string[]> {
  const { root } = locked.project
  const { branch, before } = merging
  const target = await findTarget(root, branch)
  if (target?.head !== before) {
    throw new Refusal({
      code: 'merge_diverged',
      reason: 'environment',
      detail: `${branch} got new commits while the merge was being checked`,
      remedy: `When nobody is committing to ${branch}, run: concorde task merge ${locked.task.record.id}`,
    })
  }
  const blocker = await checkTarget(root, target, await diffTrees(findTop(root), before, after))
  if (blocker) throw blocker
  merging.after = after
  await updateTaskRecord(locked, () => ({ merging }))
  return after === before ? [] : moveTarget(root, target, after)
}

/** Clears the merge away, and returns the error to report. */
async function undoFailedMerge(
  locked: LockedTask,
  merging: Merging,
  failure: Refusal,
): Promise<Refusal> {
  try {
    await undoMerge(locked, merging)
    return new Refusal({ ...failure.fields, detail: `${failure.message}. Nothing is merged` })
  } catch (error) {
    const { fields } = asRefusal(error)
    return new Refusal({ ...fields, causes: [failure, ...(fields.causes ?? [])] })
  }
}

import type { Merging } from '#schemas/task'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { listed } from '../../base/text/text.ts'
import type { Trace } from '../../kernel/records/trace.ts'
import { type Ending, mergedNote } from '../closing/ending.ts'
import { freeHistoryKey } from '../closing/history.ts'
import type { Locked } from '../closing/locks.ts'
import { changeRecord, finalLog } from '../closing/records.ts'
import { uncommittedIn } from '../tasks/uncommitted.ts'
import { inWorktree } from '../tasks/whereabouts.ts'
import { attempting } from './attempts.ts'
import { passChecks } from './checks.ts'
import { commitMerge } from './commit.ts'
import { conclude, type Facts, finishClosing, leftovers } from './conclude.ts'
import { preflight } from './preflight.ts'
import { standingOf } from './standing.ts'
import { undoAfter } from './undo.ts'

export async function mergeTask(locked: Locked, checks: string[][], signal: AbortSignal) {
  const { project, task } = locked
  if (task.record.closed) return finishClosing(locked)
  const { blockers, checked, branch, before, contained } = await preflight(project, task)
  if (blockers.length > 0 || !checked) throw blockers[0]
  const merging: Merging = {
    before,
    checked,
    branch,
    after: contained ? before : null,
    history: freeHistoryKey(project, task.record.id),
    checks,
    since: new Date().toISOString(),
    pid: process.pid,
  }
  return carryOut(locked, merging, signal)
}

/** Makes the merge commit unless it exists, checks it, and ends the task; or undoes it all. */
export async function carryOut(locked: Locked, merging: Merging, signal: AbortSignal) {
  const { task } = locked
  const { before, checked, branch, history, since } = merging
  const note = mergedNote(checked, branch)
  const ending: Ending = {
    by: 'merge',
    outcome: 'merged',
    note,
    errors: [],
    history,
    draftedAt: since,
  }
  const facts = await attempting(task, 'merge', async (attempt): Promise<Facts> => {
    await changeRecord(locked, () => ({ state: 'merging', merging }))
    try {
      if (merging.after === null) {
        ending.committedLog = finalLog(task, ending, since)
        merging.after = await commitMerge(locked, merging, ending.committedLog)
        await changeRecord(locked, () => ({ merging }))
      }
      attempt.refer('commit', merging.after)
      const checks = await checkMerge(locked, merging, attempt, signal)
      return { before, after: merging.after, contained: merging.after === before, checks }
    } catch (error) {
      throw await undoAfter(locked, merging, asRefusal(error))
    }
  })
  const merged = await conclude(locked, ending, facts)
  return { ...merged, warnings: [...merged.warnings, ...(await leftovers(locked, checked))] }
}

async function checkMerge(locked: Locked, merging: Merging, attempt: Trace, signal: AbortSignal) {
  const { root } = locked.project
  const { record } = locked.task
  const remedy = inWorktree(
    record,
    `put it right, if need be after: git merge ${merging.branch}. Then deliver again.`,
  )
  const checks = await passChecks(merging.checks, { attempt, cwd: root, signal }, remedy)
  const [{ commit = merging.before }, changed] = await Promise.all([
    standingOf(root, record.id, merging),
    // A merge that moves a submodule does not check it out.
    uncommittedIn(root, 'ignored'),
  ])
  if (commit === merging.after && changed.length === 0) return checks
  throw new Refusal({
    code: 'check_failed',
    reason: 'decision',
    detail: `the primary checkout changed while the merge was checked: ${listed(changed) || 'HEAD'}`,
    remedy: 'Commit or discard that, have Git ignore what a check writes, and merge again.',
  })
}

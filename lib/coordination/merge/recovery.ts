/** `task merge --resume` and `--abort`, which finish or undo a merge whose command was killed. */
import { existsSync } from 'node:fs'
import type { Merging } from '#schemas/task'
import type { MergeAborted, TaskMerged } from '#schemas/task-merged'
import { Refusal } from '../../base/errors/refusal.ts'
import type { LockedTask } from '../closing/locks.ts'
import { readCurrentState } from '../tasks/state.ts'
import { listUncommittedPaths } from '../tasks/uncommitted.ts'
import { recordAttempt } from './attempts.ts'
import { uncommittedInPrimary } from './blockers.ts'
import { resumeClosing } from './close-merged-task.ts'
import { commitCheckAndClose, mergeTask } from './merge.ts'
import { readMergeProgress } from './progress.ts'
import { findBackupPatchPath, foreignMerge, undoMerge } from './undo.ts'

export async function resumeMerge(locked: LockedTask, signal: AbortSignal): Promise<TaskMerged> {
  const { root } = locked.project
  const { id, closed } = locked.task.record
  if (closed) return resumeClosing(locked)
  const merging = requireMerging(locked)
  const { commit = merging.before, inProgress } = await readMergeProgress(root, id, merging)
  if (inProgress === 'foreign') throw foreignMerge('not_resumable')
  if (commit === merging.after) {
    const changed = await listUncommittedPaths(root, { withoutSubmodules: true })
    if (changed.length > 0) throw uncommittedInPrimary(changed)
    return commitCheckAndClose(locked, { ...merging, pid: process.pid }, signal)
  }
  // No merge commit was recorded. If one exists it may lack the decision log, so undo it and merge
  // again.
  const { warnings } = await abortMerge(locked)
  const merged = await mergeTask(locked, merging.checks, signal)
  return { ...merged, warnings: [...warnings, ...merged.warnings] }
}

export async function abortMerge(locked: LockedTask): Promise<MergeAborted> {
  const { task, waited } = locked
  const merging = requireMerging(locked)
  const undone = await recordAttempt(task, 'merge', () => undoMerge(locked, merging))
  const patch = findBackupPatchPath(task)
  const warnings = existsSync(patch)
    ? [`The merge was not committed. If you had edited its files, your edits are saved in ${patch}`]
    : []
  const record = { ...task.record, state: await readCurrentState(locked.project, task) }
  return { record, warnings, abort: { before: merging.before, ...undone, waited_seconds: waited } }
}

function requireMerging({ task: { record } }: LockedTask): Merging {
  if (record.merging) return record.merging
  throw new Refusal({
    code: 'not_merging',
    detail: `the task ${record.id} has no interrupted merge`,
    remedy: `Merge it with: concorde task merge ${record.id}`,
  })
}

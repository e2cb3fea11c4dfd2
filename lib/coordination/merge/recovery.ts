/** Finishing or undoing a merge whose command was killed. */
import { existsSync } from 'node:fs'
import type { Merging } from '#schemas/task'
import type { MergeAborted, TaskMerged } from '#schemas/task-merged'
import { Refusal } from '../../base/errors/refusal.ts'
import type { Locked } from '../closing/locks.ts'
import { presentState } from '../tasks/state.ts'
import { uncommittedIn } from '../tasks/uncommitted.ts'
import { attempting } from './attempts.ts'
import { finishClosing } from './conclude.ts'
import { carryOut, mergeTask } from './merge.ts'
import { uncommittedInPrimary } from './preflight.ts'
import { standingOf } from './standing.ts'
import { foreignMerge, setAsideFile, undoMerge } from './undo.ts'

export async function resumeMerge(locked: Locked, signal: AbortSignal): Promise<TaskMerged> {
  const { root } = locked.project
  const { id, closed } = locked.task.record
  if (closed) return finishClosing(locked)
  const merging = requireMerging(locked)
  const { commit = merging.before, inProgress } = await standingOf(root, id, merging)
  if (inProgress === 'foreign') throw foreignMerge('not_resumable')
  if (commit === merging.after) {
    const changed = await uncommittedIn(root, 'ignored')
    if (changed.length > 0) throw uncommittedInPrimary(changed)
    return carryOut(locked, { ...merging, pid: process.pid }, signal)
  }
  // A merge commit that is not on record may lack its log, and nobody has looked at it.
  const { warnings } = await abortMerge(locked)
  const merged = await mergeTask(locked, merging.checks, signal)
  return { ...merged, warnings: [...warnings, ...merged.warnings] }
}

export async function abortMerge(locked: Locked): Promise<MergeAborted> {
  const { task, waited } = locked
  const merging = requireMerging(locked)
  const undone = await attempting(task, 'merge', () => undoMerge(locked, merging))
  const patch = setAsideFile(task)
  const warnings = existsSync(patch)
    ? [`The merge was not committed. If you had edited its files, take your edits from ${patch}`]
    : []
  const record = { ...task.record, state: await presentState(locked.project, task) }
  return { record, warnings, abort: { before: merging.before, ...undone, waited_seconds: waited } }
}

function requireMerging({ task: { record } }: Locked): Merging {
  if (record.merging) return record.merging
  throw new Refusal({
    code: 'not_merging',
    detail: `no merge of ${record.id} is unfinished`,
    remedy: `Merge it with: concorde task merge ${record.id}`,
  })
}

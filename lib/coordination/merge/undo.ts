import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Merging } from '#schemas/task'
import { asRefusal, evidence, Refusal } from '../../base/errors/refusal.ts'
import { isDiskFull } from '../../base/files/disk-space.ts'
import { replaceFile, statIfPresent } from '../../base/files/files.ts'
import { resetKeepingEdits, restoreFiles } from '../../base/git/checkout.ts'
import { diffIndex, diffTrees } from '../../base/git/diff.ts'
import { listConflictedPaths } from '../../base/git/list-files.ts'
import { quitMerge } from '../../base/git/merge.ts'
import { createUncommittedPatch } from '../../base/git/patches.ts'
import { removeFromIndex } from '../../base/git/staging.ts'
import { listed } from '../../base/text/text.ts'
import { committedLogPath } from '../closing/history.ts'
import type { LockedTask } from '../closing/locks.ts'
import { updateTaskRecord } from '../closing/write-records.ts'
import type { Task } from '../tasks/record.ts'
import { listUncommittedPaths } from '../tasks/uncommitted.ts'
import { findAttemptFolder } from './attempts.ts'
import { readMergeProgress } from './progress.ts'

export interface UndoResult {
  /** The merge commit that was taken back. */
  undone: string | null
  /** What is still uncommitted in the primary checkout, being none of the merge's. */
  left: string[]
}

/** Puts the primary branch back and reopens the task. If it cannot, the task stays `merging`. */
export async function undoMerge(locked: LockedTask, merging: Merging): Promise<UndoResult> {
  const { root } = locked.project
  const { id } = locked.task.record
  const { commit, inProgress } = await readMergeProgress(root, id, merging)
  try {
    if (commit && inProgress) throw foreignMerge()
    if (commit) await resetBranch(root, merging)
    if (inProgress === 'ours') {
      await restoreMergedPaths(locked, merging)
      await quitMerge(root)
    }
  } catch (error) {
    const first = isDiskFull(error)
      ? 'Make room on the disk'
      : 'Put aside what is in the way, as with git stash'
    throw new Refusal({
      code: 'rollback_failed',
      reason: 'environment',
      explanation: 'an undo never overwrites uncommitted work',
      detail: `${merging.branch} could not be put back to ${merging.before}, so the task is still merging`,
      remedy: `${first}, then run: concorde task merge ${id} --abort`,
      causes: [asRefusal(error)],
    })
  }
  await updateTaskRecord(locked, () => ({ state: 'open', merging: null }))
  return { undone: commit ?? null, left: await listUncommittedPaths(root) }
}

/** Undoes the merge, and gives `failure` with what that came to. */
export async function undoFailedMerge(
  locked: LockedTask,
  merging: Merging,
  failure: Refusal,
): Promise<Refusal> {
  if (failure.code === 'merge_diverged') return failure
  try {
    const { left } = await undoMerge(locked, merging)
    const remaining = left.length > 0 ? `; uncommitted work stays in ${listed(left)}` : ''
    const patch = findBackupPatchPath(locked.task)
    const backup = existsSync(patch) ? [evidence('git', patch, 'what the undo overwrote')] : []
    return new Refusal({
      ...failure.fields,
      detail: `${failure.message}. Nothing is merged: ${merging.branch} is at ${merging.before}${remaining}`,
      evidence: [...(failure.fields.evidence ?? []), ...backup],
    })
  } catch (error) {
    const { fields } = asRefusal(error)
    return new Refusal({ ...fields, causes: [failure, ...(fields.causes ?? [])] })
  }
}

/**
 * Makes the paths that the merge may have written what they were before it, and keeps what they held
 * as a patch. `git merge --abort` would also drop whatever else someone has staged meanwhile.
 */
export async function restoreMergedPaths({ project, task }: LockedTask, merging: Merging) {
  const { root } = project
  const { before, checked } = merging
  const patch = await createUncommittedPatch(root)
  if (patch.length > 0) replaceFile(findBackupPatchPath(task), patch)
  await removeConflictedFiles(root)
  const [differing, staged] = await Promise.all([
    diffTrees(root, before, checked),
    diffIndex(root, before),
  ])
  const mergedPaths = new Set([
    ...differing.map(({ path }) => path),
    committedLogPath(merging.history),
  ])
  const paths = staged.map(({ path }) => path).filter((path) => mergedPaths.has(path))
  await restoreFiles(root, before, paths)
}

export function findBackupPatchPath(task: Task): string {
  return join(findAttemptFolder(task, 'merge'), 'set-aside.patch')
}

/** Git restores no unmerged path that the source lacks. A folder here is a submodule's, and stays. */
async function removeConflictedFiles(root: string): Promise<void> {
  const paths = await listConflictedPaths(root)
  for (const file of paths.map((path) => join(root, path))) {
    if (!statIfPresent(file)?.isDirectory()) rmSync(file, { force: true })
  }
  await removeFromIndex(root, paths)
}

async function resetBranch(root: string, { before, after, history }: Merging): Promise<void> {
  // Until the merge commit is on record, the log may be written without being committed.
  if (after === null) rmSync(join(root, committedLogPath(history)), { force: true })
  await resetKeepingEdits(root, before)
}

export function foreignMerge(code = 'foreign_merge'): Refusal {
  return new Refusal({
    code,
    reason: 'decision',
    detail: 'the primary checkout is in the middle of another Git merge, which is left alone',
    remedy: 'Give that one up with: git merge --abort, then run this command again.',
  })
}

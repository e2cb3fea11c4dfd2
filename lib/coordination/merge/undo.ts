import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Merging } from '#schemas/task'
import type { ErrorCode } from '../../base/errors/codes.ts'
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
  /** The merge commit that was undone, if there was one. */
  undone: string | null
  /** Uncommitted paths in the primary checkout that did not come from the merge. */
  left: string[]
}

/** Resets the primary branch and reopens the task. If that fails, the task stays `merging`. */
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
    const firstStep = isDiskFull(error)
      ? 'Free some disk space'
      : 'Stash the uncommitted changes with git stash'
    throw new Refusal({
      code: 'rollback_failed',
      reason: 'environment',
      explanation: 'an undo never overwrites uncommitted work',
      detail: `${merging.branch} could not be reset to ${merging.before}, so the task is still merging`,
      remedy: `${firstStep}, then run: concorde task merge ${id} --abort`,
      causes: [asRefusal(error)],
    })
  }
  await updateTaskRecord(locked, () => ({ state: 'open', merging: null }))
  return { undone: commit ?? null, left: await listUncommittedPaths(root) }
}

/** Undoes the merge, and returns `failure` with the result of the undo added to it. */
export async function undoFailedMerge(
  locked: LockedTask,
  merging: Merging,
  failure: Refusal,
): Promise<Refusal> {
  // Someone else has moved the branch, so a reset would drop their commits.
  if (failure.code === 'merge_diverged') return failure
  try {
    const { left } = await undoMerge(locked, merging)
    const remaining = left.length > 0 ? `; uncommitted work remains in ${listed(left)}` : ''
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
 * Restores only the paths that the merge may have written, after saving their content as a patch.
 * `git merge --abort` would also discard anything else that someone has staged meanwhile.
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

/**
 * `git restore` fails on a conflicted path that the source commit lacks. A conflicted folder is a
 * submodule, and is not deleted.
 */
async function removeConflictedFiles(root: string): Promise<void> {
  const paths = await listConflictedPaths(root)
  for (const file of paths.map((path) => join(root, path))) {
    if (!statIfPresent(file)?.isDirectory()) rmSync(file, { force: true })
  }
  await removeFromIndex(root, paths)
}

async function resetBranch(root: string, { before, after, history }: Merging): Promise<void> {
  // If no merge commit is recorded yet, the decision log may exist as an uncommitted file.
  if (after === null) rmSync(join(root, committedLogPath(history)), { force: true })
  await resetKeepingEdits(root, before)
}

export function foreignMerge(code: ErrorCode = 'foreign_merge'): Refusal {
  return new Refusal({
    code,
    reason: 'decision',
    detail: 'the primary checkout is in the middle of a Git merge that Concorde did not start',
    remedy: 'Cancel that merge with: git merge --abort, then run this command again.',
  })
}

import { join } from 'node:path'
import type { Merging, TaskRecord } from '#schemas/task'
import { asRefusal, evidence, Refusal } from '../../base/errors/refusal.ts'
import { isDiskFull } from '../../base/files/disk-space.ts'
import { replaceFile } from '../../base/files/files.ts'
import { restoreFiles } from '../../base/git/checkout.ts'
import { commitOnly } from '../../base/git/commit.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { listConflictedPaths } from '../../base/git/list-files.ts'
import { createMergeCommit } from '../../base/git/merge.ts'
import { stageFile } from '../../base/git/staging.ts'
import { listed } from '../../base/text/text.ts'
import { committedLogPath } from '../closing/history.ts'
import type { LockedTask } from '../closing/locks.ts'
import { taskTrailer } from '../closing/write-records.ts'
import { remedyInWorktree } from '../tasks/missing-worktree.ts'
import { undoPartialCheckout } from './disk-space.ts'
import { readMergeProgress } from './progress.ts'
import { restoreMergedPaths } from './undo.ts'

/**
 * Makes the merge commit, with `log` in it. Git commits the merge by itself and is then asked to add
 * the log, since only so does it run the merge's hooks. Whoever calls this undoes what a failure leaves.
 */
export async function commitMerge(
  locked: LockedTask,
  merging: Merging,
  log: string,
): Promise<string> {
  const { root } = locked.project
  const { record } = locked.task
  const subject = `Merge branch '${record.branch}' at ${merging.checked}`
  const message = `${subject}\n\n${taskTrailer(record.id)}\n`
  const readMergeCommit = async () =>
    (await readMergeProgress(root, record.id, merging)).commit ?? ''

  await createMergeCommit(root, merging.branch, merging.checked, message).catch(async (cause) => {
    const conflicts = await listConflictedPaths(root)
    if (conflicts.length > 0) throw mergeConflict(record, merging.branch, conflicts)
    if (isDiskFull(cause)) {
      const { commit, inProgress } = await readMergeProgress(root, record.id, merging)
      if (!commit && !inProgress) await undoPartialCheckout(root, merging)
    }
    throw commitFailed(cause)
  })
  const withoutLog = await readMergeCommit()
  try {
    const path = committedLogPath(merging.history)
    replaceFile(join(root, path), log)
    await stageFile(root, path)
    await commitOnly(root, [path], message, { amend: true })
    const commit = await readMergeCommit()
    const added = (await diffTrees(root, withoutLog, commit)).map((change) => change.path)
    const unexpected = added.filter((each) => each !== path)
    if (unexpected.length > 0) throw changedByHook(commit, unexpected)
    // Git leaves the index behind when a hook reformats the log.
    await restoreFiles(root, 'HEAD', [path])
    return commit
  } catch (error) {
    const refusal = asRefusal(error)
    if (refusal.code === 'merge_diverged') throw refusal
    // A hook may have rewritten merged files, which would stop the undo.
    await restoreMergedPaths(locked, merging)
    throw refusal.code === 'git_failed' ? commitFailed(refusal) : refusal
  }
}

export function mergeConflict(record: TaskRecord, branch: string, paths: string[]): Refusal {
  return new Refusal({
    code: 'merge_conflict',
    reason: 'decision',
    explanation: "a conflict is resolved and checked in the task's worktree, never here",
    detail: `${record.branch} and ${branch} conflict in ${listed(paths)}`,
    remedy: remedyInWorktree(
      record,
      `run: git merge ${branch}. Resolve the conflict, commit, and deliver again.`,
    ),
  })
}

function commitFailed(cause: Refusal): Refusal {
  return new Refusal({
    code: 'git_failed',
    reason: 'environment',
    explanation: "the repository's hooks and signing are never bypassed",
    detail: 'Git did not make the merge commit',
    remedy: 'Put right what Git reports, then merge again.',
    causes: [cause],
  })
}

function changedByHook(commit: string, paths: string[]): Refusal {
  return new Refusal({
    code: 'commit_unverified',
    reason: 'decision',
    explanation: 'a merge commit holds the delivery and the decision log, and nothing else',
    detail: `a hook changed ${listed(paths)} in the merge commit`,
    evidence: [evidence('commit', commit, 'what the hook made')],
    remedy: 'Make that change in the task and deliver again, or have the hook leave it out.',
  })
}

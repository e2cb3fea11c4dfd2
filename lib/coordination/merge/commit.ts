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
import { deliveryCommand } from '../closing/require-delivery.ts'
import { taskTrailer } from '../closing/write-records.ts'
import { remedyInWorktree } from '../tasks/missing-worktree.ts'
import { undoPartialCheckout } from './disk-space.ts'
import { readMergeProgress } from './progress.ts'
import { restoreMergedPaths } from './undo.ts'

/**
 * Creates the merge commit, and then amends it to add the decision log. This takes two steps
 * because Git runs its merge hooks only when it commits the merge itself. After a failure, the
 * caller undoes the merge.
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
    if (conflicts.length > 0) throw mergeConflict(root, record, merging.branch, conflicts)
    if (isDiskFull(cause)) {
      const { commit, inProgress } = await readMergeProgress(root, record.id, merging)
      if (!commit && !inProgress) await undoPartialCheckout(root, merging)
    }
    throw commitFailed(record.id, cause)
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
    if (unexpected.length > 0) throw changedByHook(root, commit, unexpected)
    // If a hook reformatted the log, the index still has the old text.
    await restoreFiles(root, 'HEAD', [path])
    return commit
  } catch (error) {
    const refusal = asRefusal(error)
    if (refusal.code === 'merge_diverged') throw refusal
    // A hook may have edited merged files, and the undo refuses to overwrite edits.
    await restoreMergedPaths(locked, merging)
    throw refusal.code === 'git_failed' ? commitFailed(record.id, refusal) : refusal
  }
}

export function mergeConflict(
  root: string,
  record: TaskRecord,
  branch: string,
  paths: string[],
): Refusal {
  return new Refusal({
    code: 'merge_conflict',
    reason: 'decision',
    explanation: 'conflicts are resolved in the task worktree, not in the primary checkout',
    detail: `${record.branch} and ${branch} conflict in ${listed(paths)}`,
    remedy: remedyInWorktree(
      record,
      `run: git merge ${branch}. Resolve the conflict, commit, then run: ${deliveryCommand(root)}`,
    ),
  })
}

function commitFailed(id: string, cause: Refusal): Refusal {
  return new Refusal({
    code: 'git_failed',
    reason: 'environment',
    explanation: "the repository's hooks and signing are never bypassed",
    detail: 'Git could not create the merge commit',
    remedy: `Fix what Git reports, then run: concorde task merge ${id}`,
    causes: [cause],
  })
}

function changedByHook(root: string, commit: string, paths: string[]): Refusal {
  return new Refusal({
    code: 'commit_unverified',
    reason: 'decision',
    explanation: 'a merge commit may contain only the delivery and the decision log',
    detail: `a hook changed ${listed(paths)} in the merge commit`,
    evidence: [evidence('commit', commit, 'the commit with the changes of the hook')],
    remedy: `Stop the hook from changing these files, or make its change in the task worktree and run: ${deliveryCommand(root)}`,
  })
}

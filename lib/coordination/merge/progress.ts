import type { Merging } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { diffIndex } from '../../base/git/diff.ts'
import { readCommit } from '../../base/git/log.ts'
import { findMergeHead } from '../../base/git/merge.ts'
import { readCurrentBranch } from '../../base/git/refs.ts'

/**
 * How far a merge has got according to Git. After a kill, the task's record may be one step behind.
 */
export interface MergeProgress {
  /** The merge commit, if it is the head of the primary branch. */
  commit?: string
  /** Set if the primary checkout has an uncommitted merge: this task's, or someone else's. */
  inProgress?: 'ours' | 'foreign'
}

/** Refuses unless the primary branch is at the commit before the merge, or at the merge commit. */
export async function readMergeProgress(
  root: string,
  id: string,
  merging: Merging,
): Promise<MergeProgress> {
  const { before, checked, after } = merging
  const [branch, { commit: head, parents }, mergeHead] = await Promise.all([
    readCurrentBranch(root),
    readCommit(root, 'HEAD'),
    findMergeHead(root),
  ])
  const isMerged = after ? head === after : parents.join() === [before, checked].join()
  if (branch !== merging.branch || (head !== before && !isMerged)) {
    throw mergeDiverged(id, merging, branch, head)
  }
  const commit = head === before ? undefined : head
  const isUncommitted = head === before && after === null
  if (mergeHead)
    return { commit, inProgress: isUncommitted && mergeHead === checked ? 'ours' : 'foreign' }
  // Git writes MERGE_HEAD only after the pre-merge-commit hook. If it is killed earlier, staged
  // files are the only sign of the merge.
  const isStaged = isUncommitted && (await diffIndex(root, before)).length > 0
  return { commit, inProgress: isStaged ? 'ours' : undefined }
}

function mergeDiverged(id: string, merging: Merging, branch: string, head: string): Refusal {
  const { before, after } = merging
  const goBack =
    branch === merging.branch
      ? `Save the new commits with: git branch KEPT, and go back with: git reset --keep ${after ?? before}`
      : `Go back with: git switch ${merging.branch}`
  return new Refusal({
    code: 'merge_diverged',
    reason: 'decision',
    explanation: 'someone else has changed the primary checkout, and must decide what to keep',
    detail: `the merge of ${id} moved ${merging.branch} from ${before} to ${after ?? 'no recorded commit'}, but ${branch || 'a detached HEAD'} is now at ${head}`,
    remedy: `${goBack}. Then run: concorde task merge ${id} --resume, or --abort`,
  })
}

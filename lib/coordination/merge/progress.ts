import type { Merging } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { diffIndex } from '../../base/git/diff.ts'
import { readCommit } from '../../base/git/log.ts'
import { findMergeHead } from '../../base/git/merge.ts'
import { readCurrentBranch } from '../../base/git/refs.ts'

/** How far a merge has come, as Git tells it. The record may lag one step behind. */
export interface MergeProgress {
  /** The merge commit, if the primary branch is at it. */
  commit?: string
  /** Whose uncommitted merge the primary checkout is in the middle of. */
  inProgress?: 'ours' | 'foreign'
}

/** Refuses when the primary branch is anywhere but before the merge or right after it. */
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
  // Git writes MERGE_HEAD only after its pre-merge-commit hook. Killed sooner, it leaves what it staged.
  const isStaged = isUncommitted && (await diffIndex(root, before)).length > 0
  return { commit, inProgress: isStaged ? 'ours' : undefined }
}

function mergeDiverged(id: string, merging: Merging, branch: string, head: string): Refusal {
  const { before, after } = merging
  const goBack =
    branch === merging.branch
      ? `Keep the new commits with: git branch KEPT, and go back with: git reset --keep ${after ?? before}`
      : `Go back with: git switch ${merging.branch}`
  return new Refusal({
    code: 'merge_diverged',
    reason: 'decision',
    explanation: 'someone else has moved the primary checkout, and what to keep is theirs to say',
    detail: `the merge of ${id} took ${merging.branch} from ${before} to ${after ?? 'no recorded commit'}, but ${branch || 'a detached HEAD'} is now at ${head}`,
    remedy: `${goBack}. Then run: concorde task merge ${id} --resume, or --abort`,
  })
}

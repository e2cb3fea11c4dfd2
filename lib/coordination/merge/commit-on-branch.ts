/** Makes the commits that close a task on a branch that the primary checkout is not on. */

import type { TaskRecord } from '#schemas/task'
import { diffTrees } from '../../base/git/diff.ts'
import { requireCommit } from '../../base/git/revisions.ts'
import { findOwnGitFolder } from '../../base/project/git-folders.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop } from '../../base/project/subfolder.ts'
import type { LockedTask } from '../closing/locks.ts'
import { moveTarget } from './fast-forward.ts'
import { checkTarget, requireTarget } from './target.ts'
import { addMergeWorktree, removeMergeWorktree } from './worktree.ts'

/** The name is fixed, so that the next command finds the worktree that a killed one left. */
const CLOSING = { worktree_suffix: '_merge-closing' }

/**
 * Calls `work` with a project whose primary checkout is a private worktree at the head of `branch`,
 * and then fast-forwards the branch to what it committed.
 */
export async function commitOnBranch<Result>(
  { project: { root }, task: { record } }: LockedTask,
  branch: string,
  work: (project: Project) => Promise<Result>,
): Promise<Result> {
  const target = await requireTarget(root, record, branch)
  try {
    const folder = await addMergeWorktree(root, record, CLOSING, target.head)
    // With the worktree's own Git folder, the record of an unfinished commit is removed with it.
    const result = await work({
      root: folder,
      primary: folder,
      gitFolder: findOwnGitFolder(folder),
    })
    const commit = await requireCommit(folder, 'HEAD')
    if (commit === target.head) return result
    // The hooks may have taken long, and meanwhile someone may have checked the branch out.
    const current = { ...(await requireTarget(root, record, branch)), head: target.head }
    const blocker = await checkTarget(
      root,
      current,
      await diffTrees(findTop(root), target.head, commit),
    )
    if (blocker) throw blocker
    await moveTarget(root, current, commit)
    return result
  } finally {
    await removeClosingWorktree(root, record)
  }
}

export function removeClosingWorktree(root: string, record: TaskRecord): Promise<void> {
  return removeMergeWorktree(root, record, CLOSING)
}

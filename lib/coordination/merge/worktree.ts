/** The private worktree in which a merge commit is made and checked. It holds nobody's work. */

import { randomBytes } from 'node:crypto'
import type { Merging, TaskRecord } from '#schemas/task'
import { startBranchAtHead, tryDeleteBranch } from '../../base/git/refs.ts'
import { isMergedInto } from '../../base/git/revisions.ts'
import { fillSubmodules } from '../../base/git/submodules.ts'
import { addDetachedWorktree, removeWorktree } from '../../base/git/worktrees.ts'
import type { Project } from '../../base/project/project.ts'
import { projectIn, topOfWorktree } from '../../base/project/subfolder.ts'
import { removeSandboxFolder } from '../../kernel/sandbox/scratch.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import { copyFromTask } from './ignored-files.ts'

type Named = Pick<Merging, 'worktree_suffix'>

/** The worktree lies beside the task's, so that it can share that one's packages by hard links. */
export function newWorktreeSuffix(): string {
  return `_merge-${randomBytes(3).toString('hex')}`
}

/** Checks out `commit` with the task's submodules and ignored files, and returns the folder. */
export async function createMergeWorktree(
  project: Project,
  record: TaskRecord,
  merging: Merging,
  commit: string,
): Promise<string> {
  const folder = await addMergeWorktree(project.root, record, merging, commit)
  // A submodule's commit may exist only in the task's clone, or only in the primary checkout's.
  for (const source of [record.worktree, project.root]) await fillSubmodules(source, folder)
  if (isWorktree(record.worktree)) {
    const isSameCode = await isMergedInto(project.root, merging.before, merging.checked)
    await copyFromTask(project, record.worktree, folder, isSameCode)
  }
  return folder
}

/** Checks out the tracked files of `commit`, and returns the folder. */
export async function addMergeWorktree(
  root: string,
  record: TaskRecord,
  merging: Named,
  commit: string,
) {
  const { folder, branch } = namesOf(root, record, merging)
  await addDetachedWorktree(root, folder, commit)
  // Many hooks read the branch's name, and fail on a detached HEAD.
  await startBranchAtHead(folder, branch)
  return folder
}

export async function removeMergeWorktree(root: string, record: TaskRecord, merging: Named) {
  const { folder, branch } = namesOf(root, record, merging)
  removeSandboxFolder(topOfWorktree(folder, root))
  await removeWorktree(root, folder, { evenIfLocked: true, ignoreRefusal: true })
  await tryDeleteBranch(root, branch)
}

function namesOf(root: string, { worktree, branch }: TaskRecord, { worktree_suffix }: Named) {
  if (!worktree_suffix) throw new TypeError('a merge that 0.1.0 began has no worktree')
  const folder = projectIn(topOfWorktree(worktree, root) + worktree_suffix, root)
  return { folder, branch: branch + worktree_suffix }
}

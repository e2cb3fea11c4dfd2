/** Saves work under a Git ref when removing the task's worktree would otherwise lose it. */

import { join } from 'node:path'
import { commitTree } from '../../base/git/commit.ts'
import { listConflictedPaths } from '../../base/git/list-files.ts'
import { findUnpushedCommit } from '../../base/git/log.ts'
import { formatCommitMessage } from '../../base/git/message.ts'
import { PrivateIndex } from '../../base/git/private-index.ts'
import { fetchAllBranches, setRef } from '../../base/git/refs.ts'
import { findCommit, requireCommit } from '../../base/git/revisions.ts'
import { removeFromIndex, stageAllReadable, writeTree } from '../../base/git/staging.ts'
import { readStatus } from '../../base/git/status.ts'
import { listSubmodules } from '../../base/git/submodules.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { writeWorktreeTree } from '../../kernel/delivery/snapshot.ts'
import { keptRefs } from '../../kernel/kept/store.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import type { ClosingContext } from './context.ts'

/**
 * Saves uncommitted files and unpushed commits in submodules. Returns the commit that now holds the
 * worktree's files.
 */
export async function backUpWorkOutsideBranch(
  context: ClosingContext,
  changes: string[],
): Promise<string> {
  const { worktree } = context.task.record
  await backUpSubmoduleCommits(context, '')
  const head = await requireCommit(worktree, 'HEAD')
  // No commit can hold the files of a nested repository, so it is moved aside whole.
  if (changes.every((path) => isWorktree(join(worktree, path)))) return head
  const commit = await commitWorktree(context, head)
  await backUpCommit(context, commit)
  return commit
}

export function backUpCommit(context: ClosingContext, commit: string): Promise<void> {
  return setRef(context.project.primary, backupRef(context, commit), commit)
}

export function commitWork(
  { project: { primary }, task }: ClosingContext,
  kind: 'staged' | 'uncommitted',
  tree: string,
  parent: string,
): Promise<string> {
  const subject = `concorde: keep the ${kind} work of ${task.record.id}`
  const message = formatCommitMessage(primary, { subject })
  return commitTree(primary, { tree, parents: [parent], message })
}

/** The ref is named after the commit, so a repeated close never overwrites an earlier backup. */
function backupRef({ project, plan }: ClosingContext, commit: string): string {
  return `${keptRefs(project.primary)}${plan.history}/${commit.slice(0, 12)}`
}

/** What is staged becomes the parent commit, since the files on disk may have changed again. */
async function commitWorktree(context: ClosingContext, head: string): Promise<string> {
  const worktree = findTop(context.task.record.worktree)
  const hasStaged = (await readStatus(worktree)).some(({ isStaged }) => isStaged)
  const parent = hasStaged
    ? await commitWork(context, 'staged', await writeStagedTree(worktree), head)
    : head
  // What Git cannot add is not in the commit, and so is moved aside.
  const tree = await writeWorktreeTree(context.task.record.worktree, (index) =>
    stageAllReadable(index, []),
  )
  return commitWork(context, 'uncommitted', tree, parent)
}

/** A tree cannot hold a conflict, so those files are left out. */
async function writeStagedTree(worktree: string): Promise<string> {
  using index = new PrivateIndex(worktree)
  index.copyWorktreeIndex()
  await removeFromIndex(index, await listConflictedPaths(index))
  return await writeTree(index)
}

/** A worktree has its own clone of each submodule, which may hold the only copy of a commit. */
async function backUpSubmoduleCommits(context: ClosingContext, parentPath: string): Promise<void> {
  const { project, task, warnings } = context
  const [worktree, primary] = [findTop(task.record.worktree), findTop(project.primary)]
  for (const name of await listSubmodules(join(worktree, parentPath))) {
    const path = join(parentPath, name)
    const [clone, primaryClone] = [join(worktree, path), join(primary, path)]
    if (!isWorktree(clone)) continue
    await backUpSubmoduleCommits(context, path)
    const destination = isWorktree(primaryClone) ? primaryClone : project.primary
    const unpushed = await findUnpushedCommit(clone)
    if (!unpushed || (await findCommit(destination, unpushed))) continue
    const refs = backupRef(context, unpushed)
    await fetchAllBranches(destination, clone, refs)
    // Verify the fetch: for a shallow clone, Git may skip the refs with only a warning.
    await requireCommit(destination, `${refs}/HEAD`)
    warnings.push(
      `The submodule ${path} had unpushed commits. They are kept under ${refs}/ in ${destination}; push them from there.`,
    )
  }
}

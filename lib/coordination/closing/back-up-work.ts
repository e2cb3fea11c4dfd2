/** Saves work under a Git ref when removing the task's worktree would otherwise lose it. */
import { join } from 'node:path'
import { commitTree } from '../../base/git/commit.ts'
import { findCommitOnNoBranch, findUnpushedCommit } from '../../base/git/log.ts'
import { fetchAllBranches, listRefs, setRef } from '../../base/git/refs.ts'
import { findCommit, requireCommit } from '../../base/git/revisions.ts'
import { listSubmodules } from '../../base/git/submodules.ts'
import { writeWorktreeTree } from '../../kernel/delivery/snapshot.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import type { ClosingContext } from './context.ts'

/** Saves uncommitted files, commits on a detached HEAD and unpushed commits in submodules. */
export async function backUpWorkOutsideBranch(
  context: ClosingContext,
  hasChanges: boolean,
): Promise<void> {
  const { worktree, id } = context.task.record
  const commit = hasChanges
    ? await commitWorktree(worktree, id)
    : await findCommitOnNoBranch(worktree)
  // The ref is named after the commit, so a repeated close never overwrites an earlier backup.
  if (commit) await setRef(worktree, backupRef(context, commit), commit)
  await backUpSubmoduleCommits(context, '')
}

/**
 * Lists the refs from Git, so that backups made by an earlier, interrupted close are reported too.
 */
export async function warnOfBackups(context: ClosingContext): Promise<void> {
  for (const ref of await listRefs(context.project.primary, backupRef(context, ''))) {
    context.warnings.push(
      `Work that was on no branch is kept as ${ref}. See it with: git show ${ref}, and drop it with: git update-ref -d ${ref}`,
    )
  }
}

function backupRef({ plan }: ClosingContext, commit: string): string {
  return `refs/concorde/kept/${plan.history}/${commit.slice(0, 12)}`
}

async function commitWorktree(worktree: string, id: string): Promise<string> {
  const message = `concorde: keep the uncommitted work of ${id}`
  return commitTree(worktree, { tree: await writeWorktreeTree(worktree), parent: 'HEAD', message })
}

/** A worktree has its own clone of each submodule, which may hold the only copy of a commit. */
async function backUpSubmoduleCommits(context: ClosingContext, parentPath: string): Promise<void> {
  const { project, task, warnings } = context
  for (const name of await listSubmodules(join(task.record.worktree, parentPath))) {
    const path = join(parentPath, name)
    const [clone, primaryClone] = [join(task.record.worktree, path), join(project.primary, path)]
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

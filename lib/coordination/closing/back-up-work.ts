/** Saves work under a Git ref when removing the task's worktree would otherwise lose it. */

import { join } from 'node:path'
import { commitTree } from '../../base/git/commit.ts'
import { listConflictedPaths } from '../../base/git/list-files.ts'
import { findCommitOnNoBranch, findUnpushedCommit, readReflogMessages } from '../../base/git/log.ts'
import { formatCommitMessage } from '../../base/git/message.ts'
import { fetchAllBranches, setRef } from '../../base/git/refs.ts'
import { findCommit, requireCommit } from '../../base/git/revisions.ts'
import { writeTree } from '../../base/git/staging.ts'
import { readStatus } from '../../base/git/status.ts'
import { listSubmodules } from '../../base/git/submodules.ts'
import { writeWorktreeTree } from '../../kernel/delivery/snapshot.ts'
import { KEPT_REFS } from '../../kernel/kept/store.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import type { ClosingContext } from './context.ts'

/**
 * Saves uncommitted files and unpushed commits in submodules. Returns the commit that now holds the
 * worktree's files.
 */
export async function backUpWorkOutsideBranch(
  context: ClosingContext,
  hasChanges: boolean,
): Promise<string> {
  const { worktree, id } = context.task.record
  await backUpSubmoduleCommits(context, '')
  if (!hasChanges) return requireCommit(worktree, 'HEAD')
  const commit = await commitWorktree(worktree, id)
  await setRef(worktree, backupRef(context, commit), commit)
  return commit
}

/**
 * Saves the commits of a detached HEAD, also one that the user has since left. Only the worktree's
 * own Git folder knows them, and it is still there if the worktree was deleted by hand.
 */
export async function backUpDetachedCommits(context: ClosingContext, gitFolder: string) {
  const { primary } = context.project
  const repo = { root: primary, env: { GIT_DIR: gitFolder } }
  const head = await findCommit(repo, 'HEAD')
  if (!head) return
  const left = (await readReflogMessages(repo, 'HEAD')).flatMap(
    (message) => /^checkout: moving from ([0-9a-f]{40,}) to /.exec(message)?.[1] ?? [],
  )
  for (const tip of new Set([head, ...left])) {
    const commit = await findCommitOnNoBranch(primary, tip)
    if (commit) await setRef(primary, backupRef(context, commit), commit)
  }
}

/** The ref is named after the commit, so a repeated close never overwrites an earlier backup. */
function backupRef({ plan }: ClosingContext, commit: string): string {
  return `${KEPT_REFS}${plan.history}/${commit.slice(0, 12)}`
}

/** What is staged becomes the parent commit, since the files on disk may have changed again. */
async function commitWorktree(worktree: string, id: string): Promise<string> {
  const commit = (kind: string, tree: string, parent: string) =>
    commitTree(worktree, {
      tree,
      parents: [parent],
      message: formatCommitMessage(worktree, {
        subject: `concorde: keep the ${kind} work of ${id}`,
      }),
    })
  const hasStaged = (await readStatus(worktree)).some(({ isStaged }) => isStaged)
  const isStorable = hasStaged && (await listConflictedPaths(worktree)).length === 0
  const parent = isStorable ? await commit('staged', await writeTree(worktree), 'HEAD') : 'HEAD'
  return commit('uncommitted', await writeWorktreeTree(worktree), parent)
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

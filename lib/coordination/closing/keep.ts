/** Work that would go with a task's worktree is first put under a ref. */
import { join } from 'node:path'
import { commitTree } from '../../base/git/commit.ts'
import { findCommitOnNoBranch, findUnpushedCommit } from '../../base/git/log.ts'
import { fetchAllBranches, listRefs, setRef } from '../../base/git/refs.ts'
import { findCommit, requireCommit } from '../../base/git/revisions.ts'
import { listSubmodules } from '../../base/git/submodules.ts'
import { snapshotOf } from '../../kernel/delivery/snapshot.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import type { Closure } from './ending.ts'

/** Keeps what the task's branch does not hold: uncommitted files, and commits made away from it. */
export async function keepStrayWork(closure: Closure, hasChanges: boolean): Promise<void> {
  const { worktree, id } = closure.task.record
  const commit = hasChanges
    ? await commitWorktree(worktree, id)
    : await findCommitOnNoBranch(worktree)
  // Named by the commit, so that a repeated close never replaces what an earlier one kept.
  if (commit) await setRef(worktree, refFor(closure, commit), commit)
  await keepSubmoduleCommits(closure, '')
}

/** Asks Git, so that a close which finishes a killed one tells of them too. */
export async function tellOfKeptWork(closure: Closure): Promise<void> {
  for (const ref of await listRefs(closure.project.primary, refFor(closure, ''))) {
    closure.warnings.push(
      `Work that was on no branch is kept as ${ref}. See it with: git show ${ref}, and drop it with: git update-ref -d ${ref}`,
    )
  }
}

function refFor({ ending }: Closure, commit: string): string {
  return `refs/concorde/kept/${ending.history}/${commit.slice(0, 12)}`
}

async function commitWorktree(worktree: string, id: string): Promise<string> {
  const message = `concorde: keep the uncommitted work of ${id}`
  return commitTree(worktree, { tree: await snapshotOf(worktree), parent: 'HEAD', message })
}

/** A worktree has its own clone of each submodule, which may hold the only copy of a commit. */
async function keepSubmoduleCommits(closure: Closure, above: string): Promise<void> {
  const { project, task, warnings } = closure
  for (const name of await listSubmodules(join(task.record.worktree, above))) {
    const path = join(above, name)
    const [clone, twin] = [join(task.record.worktree, path), join(project.primary, path)]
    if (!isWorktree(clone)) continue
    await keepSubmoduleCommits(closure, path)
    const keeper = isWorktree(twin) ? twin : project.primary
    const own = await findUnpushedCommit(clone)
    if (!own || (await findCommit(keeper, own))) continue
    const refs = refFor(closure, own)
    await fetchAllBranches(keeper, clone, refs)
    // Git only warns when it will not take the refs of a shallow clone.
    await requireCommit(keeper, `${refs}/HEAD`)
    warnings.push(
      `The submodule ${path} had commits on no remote. They are kept under ${refs}/ in ${keeper}; push them from there.`,
    )
  }
}

/** Work that would go with a task's worktree is first put under a ref. */
import { join } from 'node:path'
import { findCommit, requireCommit, SUBMODULE_MODE, trackedModes } from '../../base/git/queries.ts'
import { git } from '../../base/git/run.ts'
import { Draft } from '../../kernel/delivery/scratch-index.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import type { Closure } from './ending.ts'

/** Keeps what the task's branch does not hold: uncommitted files, and commits made away from it. */
export async function keepStrayWork(closure: Closure, hasChanges: boolean): Promise<void> {
  const { worktree, id } = closure.task.record
  const commit = hasChanges ? await snapshot(worktree, id) : await commitOnNoBranch(worktree)
  // Named by the commit, so that a repeated close never replaces what an earlier one kept.
  if (commit) await git(worktree, ['update-ref', refFor(closure, commit), commit])
  await keepSubmoduleCommits(closure, '')
}

/** Asks Git, so that a close which finishes a killed one tells of them too. */
export async function tellOfKeptWork(closure: Closure): Promise<void> {
  const query = ['for-each-ref', '--format=%(refname)', refFor(closure, '')]
  const refs = await git(closure.project.primary, query)
  for (const ref of refs.split('\n').filter(Boolean)) {
    closure.warnings.push(
      `Work that was on no branch is kept as ${ref}. See it with: git show ${ref}, and drop it with: git update-ref -d ${ref}`,
    )
  }
}

function refFor({ ending }: Closure, commit: string): string {
  return `refs/concorde/kept/${ending.history}/${commit.slice(0, 12)}`
}

async function snapshot(worktree: string, id: string): Promise<string> {
  using draft = new Draft(worktree)
  await draft.stage()
  const tree = await draft.git(['write-tree'])
  const subject = `concorde: keep the uncommitted work of ${id}`
  return await git(worktree, ['commit-tree', '-p', 'HEAD', '-m', subject, tree])
}

function commitOnNoBranch(worktree: string): Promise<string> {
  return git(worktree, ['rev-list', '-1', 'HEAD', '--not', '--branches', '--tags', '--remotes'])
}

/** A worktree has its own clone of each submodule, which may hold the only copy of a commit. */
async function keepSubmoduleCommits(closure: Closure, above: string): Promise<void> {
  const { project, task, warnings } = closure
  for (const [name, mode] of await trackedModes(join(task.record.worktree, above))) {
    if (mode !== SUBMODULE_MODE) continue
    const path = join(above, name)
    const [clone, twin] = [join(task.record.worktree, path), join(project.primary, path)]
    if (!isWorktree(clone)) continue
    await keepSubmoduleCommits(closure, path)
    const keeper = isWorktree(twin) ? twin : project.primary
    const own = await git(clone, ['rev-list', '-1', 'HEAD', '--branches', '--not', '--remotes'])
    if (!own || (await findCommit(keeper, own))) continue
    const refs = refFor(closure, own)
    const fetch = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--', clone]
    await git(keeper, [...fetch, `HEAD:${refs}/HEAD`, `refs/heads/*:${refs}/heads/*`])
    // Git only warns when it will not take the refs of a shallow clone.
    await requireCommit(keeper, `${refs}/HEAD`)
    warnings.push(
      `The submodule ${path} had commits on no remote. They are kept under ${refs}/ in ${keeper}; push them from there.`,
    )
  }
}

import { join } from 'node:path'
import { asRefusal, evidence, passedOn } from '../../base/errors/refusal.ts'
import { listIfPresent } from '../../base/files/files.ts'
import { requireCommit } from '../../base/git/revisions.ts'
import { fillSubmodules } from '../../base/git/submodules.ts'
import { addDetachedWorktree, removeWorktree } from '../../base/git/worktrees.ts'
import { findLockHolder } from '../../base/locks/holders.ts'
import { WORKTREES } from '../../base/project/file-names.ts'
import { type Project, requireProject } from '../../base/project/project.ts'
import { projectIn } from '../../base/project/subfolder.ts'
import { isRunId } from '../../kernel/records/runs.ts'
import type { Run } from './run.ts'
import type { RunResources } from './set-up.ts'

const PREFIX = 'unbound-'

/** Moves a run into a throwaway checkout of the last commit, so that the user can go on editing. */
export async function createCheckout(run: Run): Promise<RunResources> {
  const origin = run.project
  const folder = projectIn(join(origin.primary, WORKTREES, PREFIX + run.id), origin.root)
  const removeCheckout = () =>
    remove(origin, folder).catch((error) => {
      run.evidence.push(evidence('checkout-not-removed', folder, asRefusal(error).message))
    })

  run.step('checking out the last commit')
  try {
    const commit = await requireCommit(origin.root, 'HEAD')
    await removeAbandoned(origin)
    // Git hooks are off, because they would run outside the sandbox. `prepareCheckout` builds what
    // is missing.
    await addDetachedWorktree(origin.root, folder, commit)
    run.unbound = { origin: origin.root, commit }
    run.project = requireProject(folder)
    run.evidence.push(evidence('checkout', folder, `${origin.root} at ${commit}`))
    for (const { path, absence } of await fillSubmodules(origin.root, folder)) {
      run.evidence.push(evidence(absence ? 'submodule-absent' : 'submodule', path, absence))
    }
    return { removeCheckout }
  } catch (error) {
    await remove(origin, folder).catch(() => {})
    throw passedOn(
      asRefusal(error),
      `the last commit cannot be checked out: ${asRefusal(error).message}`,
      'checkout_unavailable',
    )
  }
}

/** Removes the checkouts of killed runs, which are the runs that no longer hold their lock. */
async function removeAbandoned(project: Project): Promise<void> {
  const worktrees = join(project.primary, WORKTREES)
  for (const { name } of listIfPresent(worktrees)) {
    const id = name.slice(PREFIX.length)
    if (!name.startsWith(PREFIX) || !isRunId(id) || findLockHolder(project, `runs/${id}`)) continue
    // Another run may be removing it just now.
    await remove(project, projectIn(join(worktrees, name), project.root)).catch(() => {})
  }
}

async function remove({ root }: Project, folder: string): Promise<void> {
  await removeWorktree(root, folder, { evenIfLocked: true })
}

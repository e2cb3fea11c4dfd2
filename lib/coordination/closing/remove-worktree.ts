import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { removeWorktree } from '../../base/git/worktrees.ts'
import { shellCommand } from '../../base/text/text.ts'
import { BINDING } from '../../kernel/records/binding.ts'
import { dirtyWorktree, isWorktree, listUncommittedPaths } from '../tasks/uncommitted.ts'
import { backUpWorkOutsideBranch } from './back-up-work.ts'
import type { ClosingContext } from './context.ts'

/**
 * If the worktree cannot be removed, `task close` refuses. `task merge` only warns, because the
 * merge is already done.
 */
export async function removeTaskWorktree(context: ClosingContext): Promise<void> {
  const { task, plan, warnings } = context
  const { worktree, closed } = task.record
  if (closed) return
  try {
    await backUpAndRemove(context)
  } catch (error) {
    if (plan.by === 'close') throw error
    // Remove the binding, so that no run started there writes into the ended task's folder.
    rmSync(join(worktree, BINDING), { force: true })
    warnings.push(
      `The worktree was not removed, because ${asRefusal(error).message}. Save what you need from it, then run: ${worktreeRemovalCommand(worktree)}`,
    )
  }
}

export function worktreeRemovalCommand(worktree: string): string {
  return shellCommand(['git', 'worktree', 'remove', '--force', worktree])
}

async function backUpAndRemove(context: ClosingContext): Promise<void> {
  const { project, task, plan } = context
  const { worktree } = task.record
  if (!isWorktree(worktree)) {
    // Git still lists a worktree that was deleted by hand, and treats its branch as checked out.
    if (!existsSync(worktree))
      await removeWorktree(project.primary, worktree, { ignoreRefusal: true })
    return
  }
  const changes = await requireRemovableWorktree(worktree, plan.force)
  try {
    await backUpWorkOutsideBranch(context, changes.length > 0)
    await removeWorktree(project.primary, worktree)
  } catch (error) {
    const cause = asRefusal(error)
    throw new Refusal({
      code: 'worktree_failed',
      reason: 'environment',
      detail: `the worktree ${worktree} could not be removed: ${cause.message}`,
      remedy: `The task has not ended. Fix the cause, then run concorde task close ${task.record.id} again.`,
      causes: [cause],
    })
  }
}

/**
 * Refuses if removing the worktree would lose work. Returns the uncommitted paths that --force must
 * back up.
 */
export async function requireRemovableWorktree(worktree: string, force = false): Promise<string[]> {
  const changes = await listUncommittedPaths(worktree)
  const repositories = changes.filter((path) => isWorktree(join(worktree, path)))
  if (repositories.length > 0) {
    const remedy =
      '--force cannot back up work in a nested repository. Run git commit in that repository and then in the worktree, or discard the work.'
    throw dirtyWorktree(worktree, repositories, remedy)
  }
  if (changes.length === 0 || force) return changes
  const remedy = 'Commit or discard it, or add --force, which saves it under refs/concorde/kept/.'
  throw dirtyWorktree(worktree, changes, remedy)
}

import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { removeWorktree } from '../../base/git/worktrees.ts'
import { shellCommand } from '../../base/text/text.ts'
import { BINDING } from '../../kernel/records/binding.ts'
import { dirtyWorktree, isWorktree, listUncommittedPaths } from '../tasks/uncommitted.ts'
import { backUpWorkOutsideBranch } from './back-up-work.ts'
import type { ClosingContext } from './context.ts'

/** A close stops at a worktree that cannot go. A merge has happened by now, and leaves it standing. */
export async function removeTaskWorktree(context: ClosingContext): Promise<void> {
  const { task, plan, warnings } = context
  const { worktree, closed } = task.record
  if (closed) return
  try {
    await backUpAndRemove(context)
  } catch (error) {
    if (plan.by === 'close') throw error
    // Without its binding, no run can write into the folder that moves to the history.
    rmSync(join(worktree, BINDING), { force: true })
    warnings.push(
      `The worktree stays, since ${asRefusal(error).message}. Save what you need of it, then run: ${worktreeRemovalCommand(worktree)}`,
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
    // Git may still list one that was deleted by hand, and would keep its branch checked out.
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
      remedy: 'Put right what Git reports, then close the task again. It has not ended.',
      causes: [cause],
    })
  }
}

/** Gives the uncommitted paths, if they may be set aside and a commit can hold them. */
export async function requireRemovableWorktree(worktree: string, force = false): Promise<string[]> {
  const changes = await listUncommittedPaths(worktree)
  const repositories = changes.filter((path) => isWorktree(join(worktree, path)))
  if (repositories.length > 0) {
    const remedy =
      'Not even --force can keep work that lies in a repository of its own. Commit it there and here, or discard it.'
    throw dirtyWorktree(worktree, repositories, remedy)
  }
  if (changes.length === 0 || force) return changes
  const remedy = 'Commit or discard it, or add --force, which keeps it under refs/concorde/kept/.'
  throw dirtyWorktree(worktree, changes, remedy)
}

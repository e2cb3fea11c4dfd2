import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { isWithin } from '../../base/files/paths.ts'
import { findWorktreeGitFolder, listOtherWorktrees } from '../../base/git/worktrees.ts'
import { applyFolderOf } from '../../base/project/apply-folder.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop, topOfWorktree } from '../../base/project/subfolder.ts'
import { shellCommand } from '../../base/text/text.ts'
import { BINDING } from '../../kernel/records/binding.ts'
import { dirtyWorktree, isWorktree, listUncommittedPaths } from '../tasks/uncommitted.ts'
import { backUpLeftIndex, backUpPrivateCommits } from './back-up-git-folder.ts'
import { backUpWorkOutsideBranch } from './back-up-work.ts'
import type { ClosingContext } from './context.ts'
import { finishMoves, listMoved, moveWorktreeAside } from './move-aside.ts'
import { surveyWorktree } from './survey.ts'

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
  return shellCommand(['git', 'worktree', 'remove', '--force', findTop(worktree)])
}

async function backUpAndRemove(context: ClosingContext): Promise<void> {
  const { project, task, plan } = context
  const { worktree, id } = task.record
  const move = { worktree, task: id, name: plan.history }
  const startedMs = Date.now()
  // The project's folder may be deleted, with work left in the rest of the worktree.
  const top = topOfWorktree(worktree, project.primary)
  if (top !== worktree && isWorktree(top))
    mkdirSync(join(worktree, '.concorde'), { recursive: true })
  const changes = await requireRemovableWorktree(worktree, plan.force)
  try {
    const gitFolder = findWorktreeGitFolder(project, worktree)
    if (gitFolder) await backUpPrivateCommits(context, gitFolder)
    const wasDeleted =
      !existsSync(worktree) &&
      !listMoved(project, worktree).some(({ record }) => record?.unfinished)
    if (gitFolder && wasDeleted) await backUpLeftIndex(context, gitFolder)
    if (!isWorktree(worktree)) return await finishMoves(project, move)
    requireMovableWorktree(project, worktree, gitFolder)
    const commit = await backUpWorkOutsideBranch(context, changes)
    const survey = await surveyWorktree(project, { worktree, commit, startedMs })
    await moveWorktreeAside(project, move, survey)
  } catch (error) {
    const cause = asRefusal(error)
    throw new Refusal({
      code: 'worktree_failed',
      reason: 'environment',
      detail: `the worktree ${worktree} could not be removed: ${cause.message}`,
      remedy: `${cause.code === 'worktree_failed' ? cause.fields.remedy : 'Fix the cause.'} Then run concorde task close ${id} again.`,
      causes: [cause],
    })
  }
}

function requireMovableWorktree(project: Project, worktree: string, gitFolder?: string): void {
  const refuse = (detail: string, remedy: string) =>
    new Refusal({ code: 'worktree_failed', reason: 'environment', detail, remedy })
  const run = (verb: string) => `Run ${shellCommand(['git', 'worktree', verb, findTop(worktree)])}.`
  if (!gitFolder) throw refuse('Git does not list it as a worktree', run('repair'))
  if (existsSync(join(gitFolder, 'locked')))
    throw refuse('it is a locked working tree', run('unlock'))
  // Git would delete the round's journal, which holds the files from before it.
  if (existsSync(applyFolderOf(worktree))) {
    throw refuse(
      'a round was interrupted while it was being applied',
      'Run concorde status, which finishes or undoes it.',
    )
  }
  const inner = listOtherWorktrees(project).find(
    (other) =>
      other !== worktree && isWithin(other, findTop(worktree)) && existsSync(join(other, BINDING)),
  )
  if (inner) throw refuse(`it holds ${inner}, another task's worktree`, 'End that task first.')
}

/**
 * Refuses if removing the worktree would lose work. Returns the uncommitted paths that --force must
 * back up.
 */
export async function requireRemovableWorktree(worktree: string, force = false): Promise<string[]> {
  const changes = await listUncommittedPaths(worktree)
  if (changes.length === 0 || force) return changes
  const remedy = 'Commit or discard it, or add --force, which keeps it and says where.'
  throw dirtyWorktree(worktree, changes, remedy)
}

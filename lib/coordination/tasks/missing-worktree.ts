/**
 * Handles a task worktree that was moved or deleted by hand, and so is not where the record says.
 */

import { join } from 'node:path'
import bindingShape from '#schemas/binding'
import type { TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { readRecord, unlessDamaged } from '../../base/files/stored.ts'
import { listOtherWorktrees } from '../../base/git/worktrees.ts'
import { WORKTREES } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { projectIn } from '../../base/project/subfolder.ts'
import { BINDING } from '../../kernel/records/binding.ts'
import { isWorktree } from './uncommitted.ts'

/**
 * Without this check, a moved worktree would look deleted and its uncommitted work would be missed.
 */
export function checkWorktreeNotMoved(project: Project, record: TaskRecord): Refusal | undefined {
  const { id, worktree, base_commit, closed } = record
  if (closed || isWorktree(worktree)) return undefined
  // Also look in the default folder, because Git loses track of worktrees when the whole project is
  // moved.
  const places = [
    ...listOtherWorktrees(project),
    projectIn(join(project.primary, WORKTREES, id), project.primary),
  ]
  const found = places.filter(isWorktree).find((place) => {
    const binding = unlessDamaged(() => readRecord(join(place, BINDING), bindingShape))
    return binding?.workspace === id && binding.base_commit === base_commit
  })
  if (!found) return undefined
  return new Refusal({
    code: 'binding_misplaced',
    detail: `the worktree of ${id} has moved from ${worktree} to ${found}`,
    remedy: `Move it back to ${worktree}. Or save its uncommitted work and delete it.`,
  })
}

/**
 * Tells the user to follow `remedy` in the task's worktree, or what to do if the worktree is gone.
 */
export function remedyInWorktree({ id, branch, worktree }: TaskRecord, remedy: string): string {
  if (isWorktree(worktree)) return `In ${worktree}, ${remedy}`
  return `The worktree ${worktree} is gone. Continue with concorde task open NAME --base ${branch}, and end this one with: concorde task close ${id}`
}

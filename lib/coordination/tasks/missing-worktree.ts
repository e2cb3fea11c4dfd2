/** A task's worktree may have been moved or deleted by hand, and the record does not follow it. */
import { join } from 'node:path'
import type { Binding } from '#schemas/binding'
import type { TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { readIfPresent } from '../../base/files/files.ts'
import { listOtherWorktrees } from '../../base/git/worktrees.ts'
import { jsonOrUndefined } from '../../base/json/json.ts'
import { WORKTREES } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { BINDING } from '../../kernel/records/binding.ts'
import { isWorktree } from './uncommitted.ts'

/** A moved worktree would pass for a deleted one, and the work in it be overlooked. */
export function checkWorktreeNotMoved(project: Project, record: TaskRecord): Refusal | undefined {
  const { id, worktree, base_commit, closed } = record
  if (closed || isWorktree(worktree)) return undefined
  // Git loses track of a worktree that moved with the whole project.
  const places = [...listOtherWorktrees(project), join(project.primary, WORKTREES, id)]
  const found = places.filter(isWorktree).find((place) => {
    const text = readIfPresent(join(place, BINDING))?.toString() ?? ''
    const binding = jsonOrUndefined(text) as Binding | undefined
    return binding?.workspace === id && binding.base_commit === base_commit
  })
  if (!found) return undefined
  return new Refusal({
    code: 'binding_misplaced',
    detail: `the worktree of ${id} has moved from ${worktree} to ${found}`,
    remedy: 'Move it back. Or save what is uncommitted in it, and delete it.',
  })
}

/** Advice that is to be followed in the task's worktree, or the way on without one. */
export function remedyInWorktree({ id, branch, worktree }: TaskRecord, remedy: string): string {
  if (isWorktree(worktree)) return `In ${worktree}, ${remedy}`
  return `The worktree ${worktree} is gone. Go on in a new task, opened with --base ${branch}, and end this one with: concorde task close ${id}`
}

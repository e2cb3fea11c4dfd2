import { existsSync } from 'node:fs'
import { Refusal } from '../../base/errors/refusal.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { findLastSharedCommit } from '../../base/git/revisions.ts'
import { isAllowed, isProtected } from '../../base/ownership/protected-paths.ts'
import { findProtectedPlaces } from '../../base/ownership/protected-places.ts'
import { listed, shellCommand } from '../../base/text/text.ts'
import { runtimeFolder } from '../sessions/runtime-files.ts'
import type { Task } from '../tasks/record.ts'

/**
 * A session's sandbox cannot guard a protected file that does not exist yet, and its Git commands can
 * change any. So such a change is stopped before `head` goes into `target`. Nobody can tell whether
 * the session or the user made it, so this holds for every task that has had a session.
 */
export async function checkSessionChanges(
  root: string,
  task: Task,
  head: string,
  target: string,
): Promise<Refusal | undefined> {
  if (!existsSync(runtimeFolder(task))) return undefined
  const { id, allow = [] } = task.record
  const base = await findLastSharedCommit(root, head, [target])
  const [changes, places] = await Promise.all([
    diffTrees(root, base, head),
    findProtectedPlaces(root),
  ])
  const paths = changes
    .map(({ path }) => path)
    .filter((path) => isProtected(path, places) && !isAllowed(path, allow, places))
  if (paths.length === 0) return undefined
  const amend = ['concorde', 'task', 'amend', id, ...paths.map((path) => `--allow=${path}`)]
  const mayBeAllowed = !paths.some((path) => path.startsWith('.concorde/'))
  return new Refusal({
    code: 'outside_task',
    reason: 'decision',
    explanation: 'these files take effect later, outside every sandbox',
    detail: `the task ${id} had a session, and changes settings of an agent, a Git hook or CI that you have not allowed: ${listed(paths)}`,
    remedy: `Undo that change in the task's worktree and deliver again.${mayBeAllowed ? ` Or read it, and allow it with: ${shellCommand(amend)}` : ''}`,
  })
}

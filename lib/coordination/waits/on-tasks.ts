/** Waits for a change in a task's record or branch. */

import { dirname, join } from 'node:path'
import type { TaskState } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { findOwnGitFolder } from '../../base/project/git-folders.ts'
import type { Project } from '../../base/project/project.ts'
import { isValidDelivery } from '../../kernel/delivery/deliveries.ts'
import { requireTask, type Task } from '../tasks/record.ts'
import { readBranchHeads } from '../tasks/state.ts'
import { listUncommittedPaths } from '../tasks/uncommitted.ts'
import { type WatchResult, watchUntil } from './watch.ts'

type ReachedState = { task: string; state: TaskState }
type Rebound = { task: string; main: string; former: string }

export function waitForState(
  project: Project,
  name: string,
  states: TaskState[],
  signal: AbortSignal,
) {
  return watchUntil(async (): Promise<WatchResult<ReachedState>> => {
    const task = requireTask(project, name)
    const { id, state, closed } = task.record
    if (states.includes(state)) return { found: { task: id, state } }
    if (closed) throw unreachable(task, `be ${states.join(' or ')}`)
    const mayBeDelivered = state === 'open' && states.includes('delivered')
    return mayBeDelivered ? checkDelivered(project, task) : { folders: [task.folder] }
  }, signal)
}

export function waitForRebind(project: Project, name: string, former: string, signal: AbortSignal) {
  return watchUntil(async (): Promise<WatchResult<Rebound>> => {
    const task = requireTask(project, name)
    const { id, main, closed } = task.record
    if (closed) throw unreachable(task, 'report to another session')
    if (main === null || main === former) return { folders: [task.folder] }
    return { found: { task: id, main, former } }
  }, signal)
}

async function checkDelivered(project: Project, task: Task): Promise<WatchResult<ReachedState>> {
  const { id, branch, base_commit, worktree } = task.record
  const refs = [dirname(`refs/heads/${branch}`), 'reftable']
  const folders = [task.folder, ...refs.map((path) => join(project.gitFolder, path))]
  const head = (await readBranchHeads(project, [task])).get(branch)
  const place = { root: project.primary, workspace: id, branch }
  if (!head || head.commit === base_commit || !(await isValidDelivery(place, head)))
    return { folders }
  const paths = await listUncommittedPaths(worktree)
  if (paths.length === 0) return { found: { task: id, state: 'delivered' } }
  // An uncommitted change can go away through an edit of its file or of the index, so watch both.
  const edited = paths.map((path) => dirname(join(worktree, path)))
  return { folders: [...folders, ...edited, findOwnGitFolder(worktree)] }
}

function unreachable({ record: { id, closed } }: Task, awaited: string): Refusal {
  return new Refusal({
    code: 'wait_unreachable',
    detail: `the task ${id} ended as ${closed?.outcome}, so it will never ${awaited}`,
    remedy: `Stop waiting. See how it ended with: concorde task show ${id}`,
  })
}

/** Waits for what a task's record and branch say. */
import { dirname, join } from 'node:path'
import type { TaskState } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { type Project, pathIn } from '../../base/project/project.ts'
import { findTask, type Task } from '../tasks/record.ts'
import { branchHeads, delivers } from '../tasks/state.ts'
import { uncommittedIn } from '../tasks/uncommitted.ts'
import { type Sight, watchUntil } from './watch.ts'

type Reached = { task: string; state: TaskState }
type Rebound = { task: string; main: string; former: string }

export function untilState(
  project: Project,
  name: string,
  states: TaskState[],
  signal: AbortSignal,
) {
  return watchUntil(async (): Promise<Sight<Reached>> => {
    const task = findTask(project, name)
    const { id, state, closed } = task.record
    if (states.includes(state)) return { found: { task: id, state } }
    if (closed) throw unreachable(task, `be ${states.join(' or ')}`)
    const mayBeDelivered = state === 'open' && states.includes('delivered')
    return mayBeDelivered ? lookForDelivery(project, task) : { folders: [task.folder] }
  }, signal)
}

export function untilRebound(project: Project, name: string, former: string, signal: AbortSignal) {
  return watchUntil(async (): Promise<Sight<Rebound>> => {
    const task = findTask(project, name)
    const { id, main, closed } = task.record
    if (closed) throw unreachable(task, 'name another session')
    if (main === null || main === former) return { folders: [task.folder] }
    return { found: { task: id, main, former } }
  }, signal)
}

async function lookForDelivery(project: Project, task: Task): Promise<Sight<Reached>> {
  const { id, branch, base_commit, worktree } = task.record
  const refs = [dirname(`refs/heads/${branch}`), 'reftable']
  const folders = [task.folder, ...refs.map((path) => join(project.gitFolder, path))]
  const head = (await branchHeads(project, [task])).get(branch)
  if (!head || head.commit === base_commit || !delivers(head, id)) return { folders }
  const paths = await uncommittedIn(worktree)
  if (paths.length === 0) return { found: { task: id, state: 'delivered' } }
  // What is not committed goes away by an edit of its own, or by one of the index.
  const edited = paths.map((path) => dirname(join(worktree, path)))
  return { folders: [...folders, ...edited, pathIn(join(worktree, '.git'))] }
}

function unreachable({ record: { id, closed } }: Task, awaited: string): Refusal {
  return new Refusal({
    code: 'wait_unreachable',
    detail: `the task ${id} ended ${closed?.outcome}, so it will never ${awaited}`,
    remedy: `Stop waiting. See how it ended with: concorde task show ${id}`,
  })
}

/** What follows a merge that has passed its checks. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { MergeFacts, TaskMerged } from '#schemas/task-merged'
import { findCommit } from '../../base/git/revisions.ts'
import { listed } from '../../base/text/text.ts'
import type { Ending } from '../closing/ending.ts'
import { alreadyEnded, type Locked } from '../closing/locks.ts'
import { endTask } from '../closing/steps.ts'
import { uncommittedIn } from '../tasks/uncommitted.ts'
import { attemptFolder, lastAttempt } from './attempts.ts'
import { checksFolder } from './checks.ts'

export type Facts = Omit<MergeFacts, 'waited_seconds' | 'log'>

export async function conclude(locked: Locked, ending: Ending, facts: Facts): Promise<TaskMerged> {
  const { task, resolved, warnings } = await endTask(locked, ending)
  const log = checksFolder(attemptFolder(task, 'merge'))
  const merge = { ...facts, waited_seconds: locked.waited, log }
  return { record: task.record, resolved, merge, warnings }
}

/** Goes on with the closing of a merge that had passed its checks when it was cut short. */
export function finishClosing(locked: Locked): Promise<TaskMerged> {
  const { id, closed } = locked.task.record
  const attempt = lastAttempt(locked.task, 'merge')
  if (closed?.outcome === 'merged' && attempt?.node.outcome === 'ok' && attempt.data.after) {
    return conclude(locked, { ...closed, by: 'merge' }, attempt.data as Facts)
  }
  throw alreadyEnded(locked.task, `Finish its closing by repeating: concorde task close ${id}`)
}

/** What is left for the user to do after a merge that went well. */
export async function leftovers({ project, task }: Locked, checked: string): Promise<string[]> {
  const { branch } = task.record
  const [head, behind] = await Promise.all([
    findCommit(project.root, `refs/heads/${branch}`),
    existsSync(join(project.root, '.gitmodules')) ? uncommittedIn(project.root) : [],
  ])
  return [
    head &&
      head !== checked &&
      `${branch} went on to ${head} during the merge. Its new commits are not merged: open a task for them with --base ${branch}`,
    behind.length > 0 && `The merge moved ${listed(behind)}. Follow it with: git submodule update`,
  ].filter((warning) => typeof warning === 'string')
}

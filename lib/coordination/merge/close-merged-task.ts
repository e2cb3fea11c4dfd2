/** What follows a merge that has passed its checks. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { MergeFacts, TaskMerged } from '#schemas/task-merged'
import { findCommit } from '../../base/git/revisions.ts'
import { listed } from '../../base/text/text.ts'
import type { ClosingPlan } from '../closing/context.ts'
import { endTask } from '../closing/end-task.ts'
import { alreadyEnded, type LockedTask } from '../closing/locks.ts'
import { listUncommittedPaths } from '../tasks/uncommitted.ts'
import { findAttemptFolder, readLastAttempt } from './attempts.ts'
import { checksFolder } from './checks.ts'

export type MergeSummary = Omit<MergeFacts, 'waited_seconds' | 'log'>

export async function closeMergedTask(
  locked: LockedTask,
  plan: ClosingPlan,
  summary: MergeSummary,
): Promise<TaskMerged> {
  const { task, resolved, warnings } = await endTask(locked, plan)
  const log = checksFolder(findAttemptFolder(task, 'merge'))
  const merge = { ...summary, waited_seconds: locked.waited, log }
  return { record: task.record, resolved, merge, warnings }
}

/** Goes on with the closing of a merge that had passed its checks when it was cut short. */
export function resumeClosing(locked: LockedTask): Promise<TaskMerged> {
  const { id, closed } = locked.task.record
  const attempt = readLastAttempt(locked.task, 'merge')
  if (closed?.outcome === 'merged' && attempt?.node.outcome === 'ok' && attempt.data.after) {
    return closeMergedTask(locked, { ...closed, by: 'merge' }, attempt.data as MergeSummary)
  }
  throw alreadyEnded(locked.task, `Finish its closing by repeating: concorde task close ${id}`)
}

/** What is left for the user to do after a merge that went well. */
export async function collectFollowUpWarnings(
  { project, task }: LockedTask,
  delivery: string,
): Promise<string[]> {
  const { branch } = task.record
  const [head, staleSubmodules] = await Promise.all([
    findCommit(project.root, `refs/heads/${branch}`),
    existsSync(join(project.root, '.gitmodules')) ? listUncommittedPaths(project.root) : [],
  ])
  return [
    head &&
      head !== delivery &&
      `${branch} went on to ${head} during the merge. Its new commits are not merged: open a task for them with --base ${branch}`,
    staleSubmodules.length > 0 &&
      `The merge moved ${listed(staleSubmodules)}. Follow it with: git submodule update`,
  ].filter((warning) => typeof warning === 'string')
}

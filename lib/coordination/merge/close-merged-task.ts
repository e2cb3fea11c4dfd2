/** Closes the task after its merge has passed the checks. */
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
  const { task, resolved, kept, warnings } = await endTask(locked, plan)
  const log = checksFolder(findAttemptFolder(task, 'merge'))
  const merge = { ...summary, waited_seconds: locked.waited, log }
  return { record: task.record, resolved, merge, kept, warnings }
}

/** Finishes a merge that was interrupted after its checks had passed. */
export function resumeClosing(locked: LockedTask): Promise<TaskMerged> {
  const { id, closed } = locked.task.record
  const attempt = readLastAttempt(locked.task, 'merge')
  if (closed?.outcome === 'merged' && attempt?.node.outcome === 'ok' && attempt.data.after) {
    return closeMergedTask(locked, { ...closed, by: 'merge' }, attempt.data as MergeSummary)
  }
  throw alreadyEnded(
    locked.task,
    `Finish the interrupted close by repeating: concorde task close ${id}`,
  )
}

/** Warns of what the user still has to do after a successful merge. */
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
      `${branch} got new commits, up to ${head}, during the merge. They are not merged. Open a task for them with: concorde task open NAME --base ${branch}`,
    staleSubmodules.length > 0 &&
      `The merge changed the commit of the submodule ${listed(staleSubmodules)}. Check it out with: git submodule update`,
  ].filter((warning) => typeof warning === 'string')
}

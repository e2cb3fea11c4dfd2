/** Where a task's commits are found, also after it has ended. */

import { findMergeWithLine } from '../../base/git/log.ts'
import { findBranchCommit } from '../../base/git/refs.ts'
import { findCommit } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { requireTask, type Task } from './record.ts'

export interface TaskCommits {
  head: string
  /** The primary branch without the task: what the task took over from there is not its change. */
  mainline: string
}

/** Undefined when the task's commits are no longer to be had. */
export async function findTaskCommits(
  project: Project,
  task: Task,
): Promise<TaskCommits | undefined> {
  const { id, branch, base_commit, merging, closed } = task.record
  const merged = await findMergedCommits(project, task)
  if (merged) return merged
  // The branch of that name is a later task's.
  if (closed && requireTask(project, id).folder !== task.folder) return undefined
  const head = await findBranchCommit(project.primary, branch)
  // A branch that was merged by hand is all in the primary branch, so only its base can tell.
  const unmerged = closed?.outcome === 'merged' ? base_commit : 'HEAD'
  return head === undefined ? undefined : { head, mainline: merging?.before ?? unmerged }
}

async function findMergedCommits(
  { primary }: Project,
  { record }: Task,
): Promise<TaskCommits | undefined> {
  const { id, base_commit, closed } = record
  const end = closed?.outcome === 'merged' && closed.primary_commit
  if (!end || !(await findCommit(primary, end))) return undefined
  const merge = await findMergeWithLine(primary, base_commit, end, `Concorde-Task: ${id}`)
  const [mainline, head] = merge?.parents ?? []
  return mainline && head ? { head, mainline } : undefined
}

/** Finds a task's commits, even after the task has ended. */

import { findMergeWithLine } from '../../base/git/log.ts'
import { findBranchCommit } from '../../base/git/refs.ts'
import { findCommit } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { findTargetHead } from '../../kernel/primary/target.ts'
import { requireTask, type Task } from './record.ts'

export interface TaskCommits {
  head: string
  /**
   * The primary branch without this task. Changes that the task merged in from there are not its
   * own.
   */
  mainline: string
}

/** Returns undefined if the task's commits can no longer be found. */
export async function findTaskCommits(
  project: Project,
  task: Task,
): Promise<TaskCommits | undefined> {
  const { id, branch, base_commit, merging, closed } = task.record
  const merged = await findMergedCommits(project, task)
  if (merged) return merged
  // A later task has reused the name, so the branch belongs to that task.
  if (closed && requireTask(project, id).folder !== task.folder) return undefined
  const head = await findBranchCommit(project.primary, branch)
  // After a merge by hand, HEAD contains the whole branch, so compare with the base commit.
  const unmerged = closed?.outcome === 'merged' ? base_commit : await findTargetHead(project, id)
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

/** The record stores only `open`. How far the work has come is read from the facts, so it cannot be stale. */
import type { TaskRecord, TaskState } from '#schemas/task'
import type { CommitSummary } from '../../base/git/log.ts'
import { readBranchTips } from '../../base/git/refs.ts'
import type { Project } from '../../base/project/project.ts'
import { deliverySubject } from '../../kernel/delivery/deliveries.ts'
import { runFoldersIn } from '../../kernel/records/runs.ts'
import type { Task } from './record.ts'
import { withSpareIndex } from './spare-index.ts'
import { listUncommittedPaths } from './uncommitted.ts'

/** Whoever asks about many tasks reads their `heads` once, and has Git use its spare indexes. */
export async function readCurrentState(
  project: Project,
  task: Task,
  heads?: Map<string, CommitSummary>,
): Promise<TaskState> {
  const { id, state, branch, base_commit, worktree } = task.record
  if (state !== 'open') return state
  const hasChanges = async () => {
    const env = heads && withSpareIndex(worktree)
    return (await listUncommittedPaths(worktree, 'included', env)).length > 0
  }
  const head = (heads ?? (await readBranchHeads(project, [task]))).get(branch)
  if (head && head.commit !== base_commit) {
    return isDeliveryCommit(head, id) && !(await hasChanges()) ? 'delivered' : 'active'
  }
  const hasRuns = runFoldersIn(task.workspace).length > 0
  return hasRuns || (await hasChanges()) ? 'active' : 'open'
}

/** The record as it is printed. */
export async function readCurrentRecord(
  project: Project,
  task: Task,
  heads?: Map<string, CommitSummary>,
): Promise<TaskRecord> {
  return { ...task.record, state: await readCurrentState(project, task, heads) }
}

/** The last commit of each task's branch, by the branch's name. */
export function readBranchHeads({ primary }: Project, tasks: Task[]) {
  return readBranchTips(
    primary,
    tasks.map(({ record }) => record.branch),
  )
}

export function isDeliveryCommit({ subject, parents }: CommitSummary, id: string): boolean {
  return subject === deliverySubject(id) && parents.length === 1
}

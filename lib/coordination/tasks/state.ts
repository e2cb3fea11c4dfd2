/** The record stores only `open`. How far the work has come is read from the facts, so it cannot be stale. */
import type { TaskRecord, TaskState } from '#schemas/task'
import type { CommitSummary } from '../../base/git/log.ts'
import { readBranchTips } from '../../base/git/refs.ts'
import type { Project } from '../../base/project/project.ts'
import { deliverySubject } from '../../kernel/delivery/deliveries.ts'
import { runFoldersIn } from '../../kernel/records/runs.ts'
import type { Task } from './record.ts'
import { withSpareIndex } from './spare-index.ts'
import { uncommittedIn } from './uncommitted.ts'

/** Whoever asks about many tasks reads their `heads` once, and has Git use its spare indexes. */
export async function presentState(
  project: Project,
  task: Task,
  heads?: Map<string, CommitSummary>,
): Promise<TaskState> {
  const { id, state, branch, base_commit, worktree } = task.record
  if (state !== 'open') return state
  const hasChanges = async () => {
    const env = heads && withSpareIndex(worktree)
    return (await uncommittedIn(worktree, 'included', env)).length > 0
  }
  const head = (heads ?? (await branchHeads(project, [task]))).get(branch)
  if (head && head.commit !== base_commit) {
    return delivers(head, id) && !(await hasChanges()) ? 'delivered' : 'active'
  }
  const hasRuns = runFoldersIn(task.workspace).length > 0
  return hasRuns || (await hasChanges()) ? 'active' : 'open'
}

/** The record as it is printed. */
export async function presentRecord(
  project: Project,
  task: Task,
  heads?: Map<string, CommitSummary>,
): Promise<TaskRecord> {
  return { ...task.record, state: await presentState(project, task, heads) }
}

/** The last commit of each task's branch, by the branch's name. */
export function branchHeads({ primary }: Project, tasks: Task[]) {
  return readBranchTips(
    primary,
    tasks.map(({ record }) => record.branch),
  )
}

export function delivers({ subject, parents }: CommitSummary, id: string): boolean {
  return subject === deliverySubject(id) && parents.length === 1
}

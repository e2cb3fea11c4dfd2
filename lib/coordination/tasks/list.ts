import type { TaskRecord, TaskState } from '#schemas/task'
import { compareBytes } from '../../base/files/paths.ts'
import type { Project } from '../../base/project/project.ts'
import { readAllTasks } from './read-all.ts'
import { readBranchHeads, readCurrentRecord } from './state.ts'

export interface TaskQuery {
  /** Empty for every state. */
  state: TaskState[]
  main?: string
}

/**
 * Returns the matching records, oldest first, and a message for each record that cannot be read.
 */
export async function listTasks(project: Project, { state, main }: TaskQuery) {
  const wants = (each: TaskState) => state.length === 0 || state.includes(each)
  const hasMain = ({ record }: { record: TaskRecord }) => main === undefined || record.main === main

  const current = readAllTasks(project, 'tasks')
  const tasks = current.tasks.filter(hasMain)
  const heads = await readBranchHeads(project, tasks)
  const withStates = Promise.all(tasks.map((task) => readCurrentRecord(project, task, heads)))
  // Read the history while Git checks the worktrees. A task that ends meanwhile is in both lists,
  // so the map below removes duplicates.
  const history = wants('closed') || wants('failed') ? readAllTasks(project, 'history') : undefined
  const ended = history?.tasks.filter(hasMain).map(({ record }) => record) ?? []
  const byIdentity = new Map(
    [...(await withStates), ...ended].map((record) => [
      `${record.created_at} ${record.id}`,
      record,
    ]),
  )
  const records = [...byIdentity.values()]
    .filter((record) => wants(record.state))
    .sort(
      (left, right) =>
        Date.parse(left.created_at) - Date.parse(right.created_at) ||
        compareBytes(left.id, right.id),
    )
  return { records, faults: [...current.faults, ...(history?.faults ?? [])] }
}

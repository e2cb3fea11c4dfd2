import type { TaskRun, TaskShown } from '#schemas/task-shown'
import { compareBytes } from '../../base/paths.ts'
import type { Project } from '../../base/project.ts'
import { holderOf } from '../../kernel/locks.ts'
import { type RunRecord, readRun, runFoldersIn } from '../../kernel/runs.ts'
import { findTask } from './record.ts'
import { presentState } from './state.ts'

export async function showTask(project: Project, id: string): Promise<TaskShown> {
  const task = findTask(project, id)
  const { record, folder, decisionLog, workspace } = task
  const runs = runFoldersIn(workspace)
    .flatMap((each) => readRun(project, each) ?? [])
    .map(listedRun)
    .sort((left, right) => compareBytes(left.started_at, right.started_at))
  return {
    record: { ...record, state: await presentState(project, task) },
    runs,
    busy: holderOf(project, `workspaces/${id}`),
    decision_log: decisionLog,
    folder,
  }
}

function listedRun({ node, status }: RunRecord): TaskRun {
  const { operation, command, modules = [] } = node.metadata
  return {
    run_id: node.id,
    kind: operation ? 'operation' : 'command',
    name: String(operation ?? command),
    modules: modules as string[],
    status,
    started_at: node.started_at,
    finished_at: node.ended_at,
  }
}

import type { TaskOpened } from '#schemas/task-opened'
import type { Context } from '../../cli/context.ts'
import { lockPrimary } from '../../kernel/primary/lock.ts'
import { draftTask, type OpenRequest } from './draft.ts'
import { makeTask } from './make.ts'
import { requireTaskName } from './name.ts'
import { requireModules, requireRoom } from './preflight.ts'
import { taskPaths } from './record.ts'
import { requireOpenIssues } from './resolve.ts'

export async function openTask(context: Context, request: OpenRequest): Promise<TaskOpened> {
  const { project } = context
  const { task, resolves, wait } = request
  requireTaskName(task)
  const first = await draftTask(project, request)
  await requireModules(project.root, first.record)
  await requireRoom(project, first.record, first.begun)
  await requireOpenIssues(project, resolves)

  // From here on, Ctrl-C ends the wait or Git, and leaves us to take back what was made.
  const { signal } = context
  // A merge may move HEAD, or undo itself, so the base is read again with merges held off.
  using _merging = await lockPrimary(project, {
    holder: 'concorde task open',
    task,
    waitSeconds: wait,
    signal,
  })
  const draft = await draftTask(project, request)
  const { record } = draft
  if (record.base_commit !== first.record.base_commit) await requireModules(project.root, record)
  await requireRoom(project, record, draft.begun)

  const warnings = await makeTask(project, draft, signal)
  return { record, decision_log: taskPaths(project, task).decisionLog, warnings }
}

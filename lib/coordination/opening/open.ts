import type { TaskOpened } from '#schemas/task-opened'
import { prefetchSecrets } from '../../base/secrets/known.ts'
import type { Context } from '../../cli/context.ts'
import { lockPrimary } from '../../kernel/primary/lock.ts'
import { requireTaskName } from '../../kernel/records/task-name.ts'
import { taskPaths } from '../tasks/record.ts'
import { requireOpenIssues } from '../tasks/require-open-issues.ts'
import { createTask } from './create.ts'
import { type OpenRequest, planOpen } from './plan.ts'
import { requireFreeNameAndPath, requireModules, requireTextGoal } from './requirements.ts'

export async function openTask(context: Context, request: OpenRequest): Promise<TaskOpened> {
  const { project } = context
  const { task, resolves, wait } = request
  requireTaskName(task)
  requireTextGoal(request.goal)
  // The goal is stored without secrets, so it has to wait for the search for those.
  const unlockedPlan = await planOpen(project, { ...request, goal: '' })
  await Promise.all([prefetchSecrets(), requireModules(project.root, unlockedPlan.record)])
  await requireFreeNameAndPath(project, unlockedPlan.record, unlockedPlan.isResumed)
  await requireOpenIssues(project, resolves)

  // From here on, Ctrl-C only aborts the lock wait or Git, so that a half-created task can be
  // undone.
  const { signal } = context
  // A merge may move HEAD or undo itself, so plan and check again under the merge lock.
  using _mergeLock = await lockPrimary(project, {
    holder: 'concorde task open',
    task,
    waitSeconds: wait,
    signal,
  })
  const plan = await planOpen(project, request)
  const { record } = plan
  if (record.base_commit !== unlockedPlan.record.base_commit)
    await requireModules(project.root, record)
  await requireFreeNameAndPath(project, record, plan.isResumed)

  const warnings = [...plan.warnings, ...(await createTask(project, plan, signal))]
  return { record, decision_log: taskPaths(project, task).decisionLog, warnings }
}

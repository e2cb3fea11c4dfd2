import type { TaskDelivered } from '#schemas/task-delivered'
import type { CommandCheck } from '#schemas/task-merged'
import { Refusal } from '../../base/errors/refusal.ts'
import { lock } from '../../base/locks/lock.ts'
import type { Project } from '../../base/project/project.ts'
import type { Context } from '../../cli/context.ts'
import { hasPart } from '../../cli/load.ts'
import { deliver } from '../../kernel/delivery/deliver.ts'
import { mergeIncomplete, USUAL_WAIT_SECONDS } from '../../kernel/primary/lock.ts'
import { readBinding } from '../../kernel/records/binding.ts'
import { findAttemptFolder, recordAttempt } from '../merge/attempts.ts'
import { changedByCheck, checksFolder, requireChecksPass } from '../merge/checks.ts'
import { requireUnendedTask, type Task } from '../tasks/record.ts'
import { readCurrentState } from '../tasks/state.ts'

export interface DeliverRequest {
  task?: string
  checks: string[][]
  message?: string
  wait?: number
}

export async function deliverTask(
  { project, signal }: Context,
  request: DeliverRequest,
): Promise<TaskDelivered> {
  const { root } = project
  const { id } = deliverableTask(project, request.task).record
  const began = performance.now()
  using _workspace = await lock(project, `workspaces/${id}`, {
    holder: 'concorde task deliver',
    task: id,
    waitSeconds: request.wait ?? USUAL_WAIT_SECONDS,
    busy: 'workspace_busy',
    signal,
  })
  const waited_seconds = Math.round(performance.now() - began) / 1000
  const task = deliverableTask(project, id)
  const workspace = { ...task.record, workspace: id, root }

  const delivered = await recordAttempt({ project, task }, 'delivery', async (attempt) => {
    let checks: CommandCheck[] = []
    const { commit, recovered } = await deliver(workspace, {
      signal,
      message: request.message,
      trace: attempt,
      async validate() {
        const remedy = 'Nothing was committed. Fix what the check reports, then deliver again.'
        const passed = await requireChecksPass(
          request.checks,
          { attempt, cwd: root, signal },
          remedy,
        )
        if (passed.changedInCopy.length > 0)
          throw changedByCheck(
            passed.changedInCopy,
            'Run that command yourself, then deliver again.',
          )
        checks = passed.checks
        return { accepted: [] }
      },
    })
    return { commit, recovered, checks }
  })
  const log = checksFolder(findAttemptFolder(task, 'delivery'))
  return {
    record: { ...task.record, state: await readCurrentState(project, task) },
    delivery: { ...delivered, waited_seconds, log },
    warnings: [],
  }
}

function deliverableTask(project: Project, name = readBinding(project.root)?.workspace): Task {
  const { root } = project
  // The task could have edited its own copy of the receipt.
  if (hasPart(root, 'method') || hasPart(project.primary, 'method')) {
    throw new Refusal({
      code: 'delivery_by_method',
      detail: 'this project has the part method, whose delivery also validates the Specs',
      remedy: "In the task's worktree, run: concorde delivery",
    })
  }
  const task = name === undefined ? undefined : requireUnendedTask(project, name)
  if (task?.record.worktree !== root) {
    throw new Refusal({
      code: 'not_task_worktree',
      detail: `a task is delivered from its own worktree, which ${root} is not`,
      remedy: `Run it in ${task?.record.worktree ?? "the task's worktree"}.`,
    })
  }
  if (task.record.merging) throw mergeIncomplete(task.record)
  return task
}

/**
 * A zx script over the other commands. It opens the task if needed. With --specify it has the promises
 * written first. Then it implements, proves, reviews, gives the findings back to the worker, and
 * delivers. lib/method/task-run/next-step.ts decides which of these is still to be done.
 */
import { command } from '../lib/cli/command.ts'
import { concorde } from '../lib/cli/script.ts'
import { formatAnswerEntry } from '../lib/method/conversation/answer.ts'
import { detachTasks } from '../lib/method/task-run/detach.ts'
import { declareNewImports } from '../lib/method/task-run/imports.ts'
import { catchUp, merge, publish } from '../lib/method/task-run/landing.ts'
import { listSteps } from '../lib/method/task-run/loop.ts'
import { openOrAmend } from '../lib/method/task-run/open.ts'
import { buildReply } from '../lib/method/task-run/reply.ts'
import { checkRequest, TASK_RUN_PARAMETERS } from '../lib/method/task-run/request.ts'
import { claimTasks, runSideBySide } from '../lib/method/task-run/schedule.ts'
import {
  NOTE_OPENING,
  type ReviewStep,
  type Step,
  type WorkStep,
} from '../lib/method/task-run/step.ts'
import type { RunningTask } from '../lib/method/task-run/task.ts'

export default command({
  name: 'task run',
  part: 'method',
  summary: 'Take a task from its goal to a reviewed change, or go on from where it stands',
  parameters: TASK_RUN_PARAMETERS,
  result: 'task-run',

  async run(input, context) {
    const request = checkRequest(context.project, input)
    const tasks = await claimTasks(context, request)
    context.reportStarted()
    // A merge removes the task's worktree, which may be the current folder.
    process.chdir(context.project.primary)

    for (const task of tasks) await task.attempt(openOrAmend)
    const detached = request.detach ? await detachTasks(tasks) : undefined
    if (detached) return buildReply(tasks, detached)
    await runSideBySide(tasks, async (task) => {
      for await (const step of listSteps(task)) await takeStep(task, step)
    })
    return buildReply(tasks)
  },
})

async function takeStep(task: RunningTask, step: Step): Promise<void> {
  const { inWorktree, record } = task
  switch (step.name) {
    case 'catch-up':
      return catchUp(task)
    case 'specify':
      await logNote(task, step)
      return task.addRun(
        await task.runStep(inWorktree, 'run specify', { intent: record.goal, ...step.flags }),
      )
    case 'implement':
      await logNote(task, step)
      return task.addRun(
        await task.runStep(inWorktree, 'run implement', { goal: record.goal, ...step.flags }),
      )
    case 'prove':
      return task.addRun(await task.runStep(inWorktree, 'task-validation', {}))
    case 'declare-imports':
      return declareNewImports(task)
    case 'review':
      await logReply(task, step)
      return task.addRun(await task.runStep(inWorktree, 'run code_review', step.flags))
    case 'deliver':
      return task.addRun(await task.runStep(inWorktree, 'delivery', step.flags))
    case 'merge':
      return merge(task, step.flags)
    case 'publish':
      return publish(task)
  }
}

/** Workers and reviewers read the task's log. */
async function logNote({ name, inWorktree }: RunningTask, { note }: WorkStep): Promise<void> {
  if (note === undefined) return
  await concorde(inWorktree, 'task log', { task: name, text: `${NOTE_OPENING}\n\n${note}` })
}

async function logReply({ name, inWorktree }: RunningTask, { reply }: ReviewStep): Promise<void> {
  if (!reply) return
  const text = formatAnswerEntry('code_review', reply.question, reply.answer)
  await concorde(inWorktree, 'task log', { task: name, text })
}

/** Runs several tasks side by side. */

import { closeSync, ftruncateSync } from 'node:fs'
import pLimit from 'p-limit'
import { Refusal } from '../../base/errors/refusal.ts'
import { describeHolder, findLockHolder } from '../../base/locks/holders.ts'
import { lock, type OpenLock } from '../../base/locks/lock.ts'
import { withRememberedAnswers } from '../../base/memory/answers.ts'
import { listed } from '../../base/text/text.ts'
import type { Context } from '../../cli/context.ts'
import { taskRunLock } from '../../kernel/activity/jobs.ts'
import { showActivity } from '../../kernel/activity/show.ts'
import { recordEnd } from './outcome.ts'
import type { Request } from './request.ts'
import { Stop } from './stops.ts'
import { RunningTask } from './task.ts'

const DEFAULT_JOBS = 4

/** A look at the lock, as by `task watch`, holds it for a moment too. */
const CLAIM_SECONDS = 0.5

/** Takes each task's lock. A task that another `task run` has is marked as stopped. */
export async function claimTasks(context: Context, request: Request): Promise<RunningTask[]> {
  const tasks = request.tasks.map((name) => new RunningTask(name, context, request))
  await Promise.all(tasks.map((task) => task.attempt(() => claim(task, context.locks))))
  return tasks
}

/** Tasks that share a Module go in the order in which they were named, and wait without using up a job. */
export async function runSideBySide(
  tasks: RunningTask[],
  drive: (task: RunningTask) => Promise<void>,
) {
  const [first] = tasks
  if (!first) return
  using _activity = showActivity(first.project, first.request.tasks)
  const inJob = pLimit(first.request.jobs ?? DEFAULT_JOBS)
  const ends = new Map<RunningTask, Promise<void>>()
  for (const task of tasks) {
    const shares = ({ modules }: RunningTask) => modules.some((id) => task.modules.includes(id))
    const earlier = task.error ? [] : [...ends.keys()].filter(shares)
    if (earlier.length > 0) {
      task.announce(`waiting for ${listed(earlier.map(({ name }) => name))}, on the same Modules`)
    }
    const end = Promise.all(earlier.map((each) => ends.get(each)))
      .then(() => inJob(() => withRememberedAnswers(() => task.attempt(drive))))
      .then(() => recordEnd(task))
    ends.set(task, end)
  }
  await Promise.all(ends.values())
}

async function claim(task: RunningTask, locks: OpenLock[]): Promise<void> {
  const { project, name, signal } = task
  const request = {
    holder: 'concorde task run',
    task: name,
    busy: 'task_running',
    signal,
    locks,
  } as const
  const held = await lock(project, taskRunLock(name), {
    ...request,
    waitSeconds: CLAIM_SECONDS,
  }).catch((error) => {
    throw error instanceof Refusal && error.code === request.busy ? alreadyRunning(task) : error
  })
  // After --detach, nobody else has the lock. It must be free when this task ends, though others go on.
  const release = () => {
    ftruncateSync(held.descriptor)
    closeSync(held.descriptor)
  }
  const isInherited = locks.some(({ file }) => file === held.file)
  task.lock = isInherited ? { ...held, [Symbol.dispose]: release } : held
}

function alreadyRunning({ project, name }: RunningTask): Stop {
  const holder = findLockHolder(project, taskRunLock(name))
  return new Stop(
    {
      code: 'task_running',
      reason: 'environment',
      detail: `the task ${name} is already being run${holder ? ` by ${describeHolder(holder)}` : ''}`,
      remedy: `Follow it with: concorde task watch ${name}`,
    },
    { flags: null },
  )
}

import type { TaskState } from '#schemas/task'
import type { TaskWaited } from '#schemas/task-waited'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import type { Project } from '../../base/project/project.ts'
import { waitForMerge, waitForMergeLock, waitForRun, waitForWorkspaceLock } from './on-locks.ts'
import { waitForRebind, waitForState } from './on-tasks.ts'

export interface WaitRequest {
  task?: string
  until?: TaskState[]
  rebound?: string
  run?: string
  lock?: 'merge' | 'workspace'
  merge?: boolean
  /** In seconds. Zero checks once, and undefined waits without a limit. */
  timeout?: number
}

/** The longest delay that setTimeout accepts, in milliseconds. */
const LONGEST_TIMER = 2 ** 31 - 1

/** Changes no process-wide state, so the MCP server can run many waits at once. */
export async function waitFor(
  project: Project,
  request: WaitRequest,
  cancel: AbortSignal,
): Promise<TaskWaited> {
  const { what, start } = selectWait(project, request)
  const { timeout } = request
  const startedAt = performance.now()
  const expiry = new AbortController()
  const timer =
    timeout === undefined
      ? undefined
      : setTimeout(() => expiry.abort(), Math.min(timeout * 1000, LONGEST_TIMER))
  try {
    const outcome = await start(AbortSignal.any([cancel, expiry.signal]))
    return { ...outcome, waited_seconds: Math.round(performance.now() - startedAt) / 1000 }
  } catch (error) {
    if (cancel.aborted) throw cancelled(cancel)
    const isAbort = !(error instanceof Refusal) || error.code === 'cancelled'
    if (!isAbort || !expiry.signal.aborted) throw error
    throw new Refusal({
      code: 'wait_timeout',
      reason: 'environment',
      explanation: 'the wait depends on another process',
      detail: `timed out after ${timeout} s waiting for ${what}`,
      remedy: 'Run the command again, with a longer --timeout if needed.',
    })
  } finally {
    clearTimeout(timer)
  }
}

function selectWait(project: Project, request: WaitRequest) {
  const { task = '', until = [], rebound = '', run = '', lock, merge } = request
  const waits = [
    {
      given: until.length > 0,
      usage: `TASK --until ${until}`,
      what: `the task ${task} to be ${until.join(' or ')}`,
      start: (signal: AbortSignal) => waitForState(project, task, until, signal),
    },
    {
      given: rebound,
      usage: 'TASK --rebound NAME',
      what: `the task ${task} to report to a session other than ${rebound}`,
      start: (signal: AbortSignal) => waitForRebind(project, task, rebound, signal),
    },
    {
      given: merge,
      usage: 'TASK --merge',
      what: `the merge of ${task} to end`,
      start: (signal: AbortSignal) => waitForMerge(project, task, signal),
    },
    {
      given: lock === 'workspace',
      usage: 'TASK --lock workspace',
      what: `the workspace ${task} to be free`,
      start: (signal: AbortSignal) => waitForWorkspaceLock(project, task, signal),
    },
    {
      given: lock === 'merge',
      usage: '--lock merge',
      what: 'the merge lock to be free',
      start: (signal: AbortSignal) => waitForMergeLock(project, signal),
    },
    {
      given: run,
      usage: '--run RUN_ID',
      what: `the run ${run} to end`,
      start: (signal: AbortSignal) => waitForRun(project, run, signal),
    },
  ]
  const [selected, another] = waits.filter(({ given }) => given)
  if (!selected || another) {
    const remedy = 'Give one of --until, --rebound, --merge, --lock and --run.'
    throw usageError(
      `task wait needs exactly one condition, but got ${selected ? 'several' : 'none'}`,
      remedy,
    )
  }
  if (task || !selected.usage.startsWith('TASK')) return selected
  throw usageError(
    'this condition needs the name of a task',
    `Run: concorde task wait ${selected.usage}`,
  )
}

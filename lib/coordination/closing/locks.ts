import { Refusal } from '../../base/errors/refusal.ts'
import type { HeldLock, OpenLock } from '../../base/locks/lock.ts'
import { lock } from '../../base/locks/lock.ts'
import type { Project } from '../../base/project/project.ts'
import { lockPrimary, USUAL_WAIT_SECONDS } from '../../kernel/primary/lock.ts'
import { requireTask, type Task } from '../tasks/record.ts'
import { isInHistory } from './history.ts'

export const WAIT_PARAMETER = {
  type: 'number',
  value: 'SECONDS',
  help: 'Wait so long for the locks, all told; 300 by default.',
} as const

/** A task, as it was read with everyone else kept away from it and from the primary branch. */
export interface LockedTask {
  project: Project
  task: Task
  mergeLock: HeldLock
  /** That one and the others, in the order of taking. */
  heldLocks: HeldLock[]
  waited: number
}

export interface LockingRequest {
  by: 'merge' | 'close'
  task: string
  wait?: number
  /** Whether the command has come to finish this task's interrupted merge. */
  isRecovery?: boolean
  signal?: AbortSignal
  locks?: OpenLock[]
}

/** Does `work` under the locks that end a task, taken in the order that every command keeps. */
export async function withClosingLocks<Value>(
  project: Project,
  { by, task: name, wait = USUAL_WAIT_SECONDS, isRecovery, signal, locks }: LockingRequest,
  work: (locked: LockedTask) => Promise<Value>,
): Promise<Value> {
  const { id } = requireCurrentTask(project, name).record
  const startedAt = performance.now()
  const waited = () => Math.round(performance.now() - startedAt) / 1000
  const request = () => ({
    holder: `concorde task ${by}`,
    task: id,
    waitSeconds: Math.max(0, Math.round((wait - waited()) * 10) / 10),
    signal,
    locks,
  })
  using attempt =
    by === 'merge'
      ? await lock(project, `attempts/${id}`, { ...request(), busy: 'merge_busy' })
      : undefined
  using workspace = await lock(project, `workspaces/${id}`, {
    ...request(),
    busy: 'workspace_busy',
  })
  const finishing = isRecovery ? id : undefined
  using mergeLock = await lockPrimary(project, { ...request(), finishing })
  const heldLocks = [...(attempt ? [attempt] : []), workspace, mergeLock]
  return await work({
    project,
    task: requireCurrentTask(project, id),
    mergeLock,
    heldLocks,
    waited: waited(),
  })
}

/** A task that has not ended, or whose closing was cut short. */
export function requireCurrentTask(project: Project, name: string): Task {
  const task = requireTask(project, name)
  if (!isInHistory(project, task)) return task
  throw alreadyEnded(task, `Read it with: concorde task show ${name}`)
}

export function alreadyEnded({ record: { id, closed } }: Task, remedy: string): Refusal {
  const detail = `the task ${id} ended ${closed?.outcome} at ${closed?.at}, and that is final`
  return new Refusal({ code: 'invalid_transition', detail, remedy })
}

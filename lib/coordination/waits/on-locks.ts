/** Waits for work that holds a lock. The kernel frees the lock even if that work is killed. */
import { findLockHolder } from '../../base/locks/holders.ts'
import { waitUntilFree } from '../../base/locks/lock.ts'
import type { Project } from '../../base/project/project.ts'
import { requireRun, resultIn } from '../../kernel/records/runs.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { findAttemptFolder, findLastAttemptNumber } from '../merge/attempts.ts'
import { requireTask, type Task } from '../tasks/record.ts'

export async function waitForRun(project: Project, run: string, signal: AbortSignal) {
  requireRun(project, run)
  await waitForRelease(project, `runs/${run}`, signal)
  // Look the run up again, because its folder may have moved while we waited.
  const { status, folder } = requireRun(project, run)
  return { run, status, result: resultIn(folder) ?? null }
}

export async function waitForMergeLock(project: Project, signal: AbortSignal) {
  const held_by = await waitForRelease(project, 'merge', signal)
  return { lock: 'merge' as const, task: null, released: true, held_by }
}

export async function waitForWorkspaceLock(project: Project, name: string, signal: AbortSignal) {
  const { id } = requireTask(project, name).record
  const held_by = await waitForRelease(project, `workspaces/${id}`, signal)
  return { lock: 'workspace' as const, task: id, released: true, held_by }
}

export async function waitForMerge(project: Project, name: string, signal: AbortSignal) {
  const { id } = requireTask(project, name).record
  const held_by = await waitForRelease(project, `attempts/${id}`, signal)
  // Look the task up again, because a merge moves it to the history.
  return { task: id, attempt: readLastMerge(requireTask(project, name)), held_by }
}

/** Returns who held the lock, or null if it was free. */
async function waitForRelease(project: Project, name: string, signal: AbortSignal) {
  const holder = findLockHolder(project, name)
  if (holder) await waitUntilFree(project, name, signal)
  return holder
}

function readLastMerge(task: Task) {
  const number = findLastAttemptNumber(task, 'merge')
  const trace = Trace.read(findAttemptFolder(task, 'merge', number))
  if (!trace) return null
  const { status, outcome, error } = trace.node
  // The lock is free, so an attempt that is still marked as running was killed.
  const finalStatus = status === 'running' ? ('lost' as const) : status
  return { number, folder: trace.folder, status: finalStatus, outcome, error }
}

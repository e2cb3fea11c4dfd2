/** Waits for work that holds a lock. The kernel ends them, also when that work is killed. */
import { holderOf } from '../../base/locks/holders.ts'
import { waitUntilFree } from '../../base/locks/lock.ts'
import type { Project } from '../../base/project/project.ts'
import { requireRun, resultIn } from '../../kernel/records/runs.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { attemptFolder, lastNumber } from '../merge/attempts.ts'
import { findTask, type Task } from '../tasks/record.ts'

export async function untilRunEnds(project: Project, run: string, signal: AbortSignal) {
  requireRun(project, run)
  await outlast(project, `runs/${run}`, signal)
  // Found again, since it may have left the lobby.
  const { status, folder } = requireRun(project, run)
  return { run, status, result: resultIn(folder) ?? null }
}

export async function untilMergeLockIsFree(project: Project, signal: AbortSignal) {
  const held_by = await outlast(project, 'merge', signal)
  return { lock: 'merge' as const, task: null, released: true, held_by }
}

export async function untilWorkspaceIsFree(project: Project, name: string, signal: AbortSignal) {
  const { id } = findTask(project, name).record
  const held_by = await outlast(project, `workspaces/${id}`, signal)
  return { lock: 'workspace' as const, task: id, released: true, held_by }
}

export async function untilMergeEnds(project: Project, name: string, signal: AbortSignal) {
  const { id } = findTask(project, name).record
  const held_by = await outlast(project, `attempts/${id}`, signal)
  // Found again, since a merge moves the task into the history.
  return { task: id, attempt: lastMerge(findTask(project, name)), held_by }
}

/** Gives who held the lock, or null if it was free. */
async function outlast(project: Project, name: string, signal: AbortSignal) {
  const holder = holderOf(project, name)
  if (holder) await waitUntilFree(project, name, signal)
  return holder
}

function lastMerge(task: Task) {
  const number = lastNumber(task, 'merge')
  const trace = Trace.read(attemptFolder(task, 'merge', number))
  if (!trace) return null
  const { status, outcome, error } = trace.node
  // Its lock has been let go, so an attempt that never ended was killed.
  const ending = status === 'running' ? ('lost' as const) : status
  return { number, folder: trace.folder, status: ending, outcome, error }
}

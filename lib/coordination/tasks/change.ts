import { Refusal } from '../../base/errors/refusal.ts'
import { describeHolder, findLockHolder } from '../../base/locks/holders.ts'
import type { Project } from '../../base/project/project.ts'
import { findMergingTask, mergeIncomplete } from '../../kernel/primary/lock.ts'
import { lockRecord, requireUnendedTask, type Task } from './record.ts'

/** Rereads an unended task under its record lock, and runs `change` on it. */
export async function changeTask<Value>(
  project: Project,
  name: string,
  command: string,
  change: (task: Task, at: string) => Value,
): Promise<Value> {
  const { id } = requireUnendedTask(project, name).record
  using _record = await lockRecord(project, id, `concorde task ${command}`)
  return change(requireUnendedTask(project, name), new Date().toISOString())
}

/** An interrupted merge blocks every task. A running merge blocks only its own task. */
export function requireNoMerge(project: Project, name: string): void {
  const merging = findMergingTask(project)
  if (!merging) return
  const holder = findLockHolder(project, 'merge')
  if (holder?.task !== merging.id) {
    // Read again, because the merge may have finished and released its lock between the two reads.
    if (findMergingTask(project)?.id === merging.id) throw mergeIncomplete(merging)
  } else if (merging.id === name) {
    throw new Refusal({
      code: 'merge_busy',
      reason: 'environment',
      detail: `${describeHolder(holder)} is merging this task`,
      remedy: `Wait for it with: concorde task wait ${name} --merge`,
    })
  }
}

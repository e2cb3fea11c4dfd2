/** The primary checkout, whose branch only one command at a time may move. */

import { join } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent } from '../../base/files/files.ts'
import { readStoredFile, unlessDamaged } from '../../base/files/stored.ts'
import { jsonOrUndefined } from '../../base/json/json.ts'
import type { HeldLock } from '../../base/locks/lock.ts'
import { type LockRequest, lock } from '../../base/locks/lock.ts'
import { findOwnGitFolder } from '../../base/project/git-folders.ts'
import type { Project } from '../../base/project/project.ts'
import { statePath } from '../../base/project/state-folders.ts'
import { type Undone, undoInterruptedCommit } from './commit-intent.ts'

export const USUAL_WAIT_SECONDS = 300

export const WAIT_PARAMETER = {
  type: 'number',
  value: 'SECONDS',
  help: `Seconds to wait for the merge lock; ${USUAL_WAIT_SECONDS} by default.`,
} as const

export interface PrimaryRequest extends Omit<LockRequest, 'busy' | 'waitSeconds'> {
  waitSeconds?: number
  /** The task whose unfinished merge this command has come to finish. */
  finishing?: string
}

export interface PrimaryLock extends HeldLock {
  /** The uncommitted files of a killed command, which taking the lock has restored or removed. */
  undone: Undone[]
}

/**
 * Takes the merge lock, which guards the primary branch, and undoes what a killed `commitPaths` left.
 * It refuses during an unfinished merge, since a commit on top could be neither kept nor undone.
 */
export async function lockPrimary(project: Project, request: PrimaryRequest): Promise<PrimaryLock> {
  const { waitSeconds = USUAL_WAIT_SECONDS, finishing } = request
  const held = await lock(project, 'merge', { ...request, waitSeconds, busy: 'merge_busy' })
  try {
    const unfinished = findMergingTask(project)
    if (unfinished && unfinished.id !== finishing) throw mergeIncomplete(unfinished)
    return { ...held, undone: await undoInterruptedCommit(project) }
  } catch (error) {
    held[Symbol.dispose]()
    throw error
  }
}

/** The task whose merge has begun and not ended. It skips a damaged record, which `task list` reports. */
export function findMergingTask(project: Project): TaskRecord | undefined {
  const tasks = statePath(project, 'tasks')
  return listIfPresent(tasks)
    .map(({ name }) => readUncheckedRecord(join(tasks, name)))
    .find((record) => record?.state === 'merging')
}

/** The record in a task's folder, for a look at one field. It may have been saved with a BOM. */
export function readUncheckedRecord(folder: string): TaskRecord | undefined {
  const bytes = unlessDamaged(() => readStoredFile(join(folder, 'task.json'), 'record_unreadable'))
  return jsonOrUndefined(new TextDecoder().decode(bytes)) as TaskRecord | undefined
}

export function mergeIncomplete({ id, merging }: TaskRecord): Refusal {
  const commit = merging?.after
    ? `the merge commit is ${merging.after}`
    : 'no merge commit is on record'
  return new Refusal({
    code: 'merge_incomplete',
    reason: 'decision',
    detail: `the merge of ${id} was interrupted: the branch was at ${merging?.before}, and ${commit}`,
    remedy: `Finish it with: concorde task merge ${id} --resume, or undo it with --abort.`,
  })
}

export function requirePrimary({ root, primary, gitFolder }: Project): void {
  if (root === primary) return
  const kind =
    findOwnGitFolder(root) === gitFolder ? 'a copy that shares its Git folder' : 'a linked worktree'
  throw new Refusal({
    code: 'not_primary',
    detail: `this works only in the primary checkout, and ${root} is ${kind}`,
    remedy: `Run it in ${primary}.`,
  })
}

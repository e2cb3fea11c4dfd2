import { join } from 'node:path'
import taskShape, { type TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import { listIfPresent, replaceJson } from '../../base/files/files.ts'
import { readRecord, unlessDamaged } from '../../base/files/stored.ts'
import { lock } from '../../base/locks/lock.ts'
import type { Project } from '../../base/project/project.ts'
import { statePath, taskFolders } from '../../base/project/state-folders.ts'
import { taskBranchName } from '../../base/project/subfolder.ts'
import { backUpTask } from '../../base/recovery/task-backups.ts'
import { redact } from '../../base/secrets/known.ts'
import { includeWorktree } from '../../base/secrets/scope.ts'
import { listed } from '../../base/text/text.ts'
import { isTaskName } from '../../kernel/records/task-name.ts'

/** A task's stored record, with the paths of its files. */
export interface Task extends ReturnType<typeof pathsIn> {
  record: TaskRecord
}

/** The paths of a task that has not moved to the history. */
export function taskPaths(project: Project, id: string) {
  return pathsIn(join(statePath(project, 'tasks'), id))
}

export function readTask(folder: string): Task | undefined {
  const paths = pathsIn(folder)
  const record = readRecord(paths.file, taskShape)
  return record && { ...paths, record }
}

/**
 * Returns the current task with this name, or else the last one that ended. `NAME.2` selects one in
 * the history.
 */
export function requireTask(project: Project, name: string): Task {
  const [id = '', ...suffix] = name.split('.')
  if (!isTaskName(id) || !/^\d*$/.test(suffix.join('.'))) throw unknownTask(project, name)
  for (const folder of taskFolders(project, name)) {
    const task = readTask(folder)
    if (task) return task
  }
  throw unknownTask(project, name)
}

export function requireUnendedTask(project: Project, name: string): Task {
  const task = requireTask(project, name)
  const { closed } = task.record
  if (!closed) return task
  throw new Refusal({
    code: 'task_closed',
    detail: `the task ${name} ended as ${closed.outcome} at ${closed.at}`,
    remedy: `Open a new task. This one can still be read with: concorde task show ${name}`,
  })
}

/**
 * Guards each change to a task's record, log or trace. To avoid deadlock, take it after all other
 * locks. Releasing it updates the copy of those files in the Git folder.
 */
export async function lockRecord(
  project: Project,
  id: string,
  holder: string,
): Promise<Disposable> {
  const held = await lock(project, `tasks/${id}`, {
    holder,
    task: id,
    waitSeconds: 60,
    busy: 'record_conflict',
  })
  return {
    [Symbol.dispose]() {
      using _held = held
      unlessDamaged(() => backUpTask(project, id))
    },
  }
}

/** Changes and stores the record. Call it with the record's lock held since it was read. */
export function saveTask(task: Task, changes: Partial<TaskRecord>): void {
  Object.assign(task.record, changes, { updated_at: new Date().toISOString() })
  includeWorktree(task.record.worktree)
  replaceJson(task.file, redact(task.record))
}

function pathsIn(folder: string) {
  return {
    folder,
    file: join(folder, 'task.json'),
    decisionLog: join(folder, 'decisions.md'),
    workspaceFolder: join(folder, 'workspace'),
  }
}

function unknownTask(project: Project, name: string): Refusal {
  const known = listIfPresent(statePath(project, 'tasks'))
    .map((entry) => entry.name)
    .filter(isTaskName)
  if (known.includes(name)) {
    return new Refusal({
      code: 'unknown_task',
      detail: `the task ${name} has no record: ${taskPaths(project, name).file} is missing`,
      remedy: `If task open was interrupted, run it again. Otherwise continue the work with: concorde task open NEW-NAME --base ${taskBranchName(project.primary, name)}`,
    })
  }
  const others =
    known.length > 0 ? `The tasks are: ${listed(known)}.` : 'Open one with: concorde task open'
  return new Refusal({
    code: 'unknown_task',
    detail: `there is no task "${name}"`,
    remedy: didYouMean(name, known) + others,
  })
}

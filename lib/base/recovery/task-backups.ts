/** Git ignores a task's records, so `git clean -xdf` deletes them. The Git folder keeps a copy of each. */

import { existsSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { isFile, listIfPresent, mayAccess, readIfPresent, replaceFile } from '../files/files.ts'
import { MIB } from '../files/sizes.ts'
import { jsonOrUndefined } from '../json/json.ts'
import type { Project } from '../project/project.ts'
import { stateFolder, statePath } from '../project/state-folders.ts'

const RECORD = 'task.json'

/** A larger file is damaged, and is not worth reading. */
const LARGEST_FILE = 64 * MIB

/** The record is last, since a task exists once it has one. */
const FILES = ['decisions.md', 'trace.json', RECORD]

/** Brings the copy up to date, or deletes it if the task has ended. A damaged record leaves it as it is. */
export function backUpTask(project: Project, id: string): void {
  const [folder, backup] = [join(statePath(project, 'tasks'), id), join(backupsPath(project), id)]
  const record = readJsonIfValid<TaskRecord>(join(folder, RECORD))
  if (record?.id !== id || !mayAccess(project.gitFolder, 'write')) return
  if (record.closed) {
    for (const name of [RECORD, '']) rmSync(join(backup, name), { recursive: true, force: true })
    return
  }
  for (const name of FILES) {
    const content = readIfReadable(join(folder, name))
    const copy = join(backup, name)
    if (content && !readIfPresent(copy)?.equals(content)) replaceFile(copy, content)
  }
}

export function listBackedUpTasks(project: Project): string[] {
  return listIfPresent(backupsPath(project))
    .map(({ name }) => name)
    .filter((id) => existsSync(join(backupsPath(project), id, RECORD)))
}

/** Puts back the files that are missing, and replaces none. */
export function restoreTask(project: Project, id: string): void {
  for (const name of FILES) {
    const file = join(stateFolder(project, 'tasks'), id, name)
    const content = readIfPresent(join(backupsPath(project), id, name))
    if (content && !existsSync(file)) replaceFile(file, content)
  }
}

/** Recovery passes over a damaged file. The command that needs the file reports it. */
export function readJsonIfValid<Value>(file: string): Partial<Value> | undefined {
  return jsonOrUndefined(new TextDecoder().decode(readIfReadable(file))) as
    | Partial<Value>
    | undefined
}

export function readIfReadable(file: string): Buffer | undefined {
  const isReadable = isFile(file) && mayAccess(file, 'read') && statSync(file).size <= LARGEST_FILE
  return isReadable ? readIfPresent(file) : undefined
}

function backupsPath({ gitFolder }: Project): string {
  return join(gitFolder, 'concorde', 'tasks')
}

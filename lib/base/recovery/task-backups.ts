/** Git ignores a task's records, so `git clean -xdf` deletes them. The Git folder keeps a copy of each. */

import { isUtf8 } from 'node:buffer'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import taskShape, { type TaskRecord } from '#schemas/task'
import traceShape from '#schemas/trace'
import { listIfPresent, mayAccess, replaceFile, statIfPresent } from '../files/files.ts'
import { readRecord, readStoredFile, unlessDamaged } from '../files/stored.ts'
import type { Project } from '../project/project.ts'
import { stateFolder, statePath } from '../project/state-folders.ts'
import { gitStatePath } from '../project/subfolder.ts'

const RECORD = 'task.json'

/** The record is last, since a task exists once it has one. */
const FILES = ['decisions.md', 'trace.json', RECORD]

/** Brings the copy up to date. A damaged record leaves it as it is. */
export function backUpTask(project: Project, id: string): void {
  const [folder, backup] = [join(statePath(project, 'tasks'), id), join(backupsPath(project), id)]
  const record = readSoundRecord(join(folder, RECORD))
  if (record?.id !== id || !mayAccess(project.gitFolder, 'write')) return
  for (const name of FILES) {
    const content = readSoundFile(join(folder, name))
    const copy = join(backup, name)
    if (!content || readSoundFile(copy)?.equals(content)) continue
    if (isWorthCopying(join(folder, name), content)) replaceFile(copy, content)
  }
}

/** Call it once the task's decision log is committed. Until then, the copy may be needed to finish the close. */
export function removeTaskBackup(project: Project, id: string): void {
  const backup = join(backupsPath(project), id)
  for (const name of [RECORD, '']) rmSync(join(backup, name), { recursive: true, force: true })
}

/** A damaged file must not replace its copy, from which `doctor --repair` restores it. */
function isWorthCopying(file: string, content: Buffer): boolean {
  if (file.endsWith('/trace.json'))
    return unlessDamaged(() => readRecord(file, traceShape)) !== undefined
  return content.length > 0 && isUtf8(content) && !content.includes(0)
}

export function listBackedUpTasks(project: Project): string[] {
  return (unlessDamaged(() => listIfPresent(backupsPath(project))) ?? [])
    .map(({ name }) => name)
    .filter((id) => existsSync(join(backupsPath(project), id, RECORD)))
}

/** Puts back the files that are missing, and replaces none. */
export function restoreTask(project: Project, id: string): void {
  for (const name of FILES) {
    const file = join(stateFolder(project, 'tasks'), id, name)
    const content = readSoundFile(join(backupsPath(project), id, name))
    if (content && !statIfPresent(file)) replaceFile(file, content)
  }
}

/** Recovery passes over a damaged file. The command that needs the file reports it. */
export function readSoundRecord(file: string): TaskRecord | undefined {
  return unlessDamaged(() => readRecord(file, taskShape))
}

export function readSoundFile(file: string): Buffer | undefined {
  return unlessDamaged(() => readStoredFile(file, 'record_unreadable'))
}

export function backupsPath(project: Project): string {
  return gitStatePath(project, 'tasks')
}

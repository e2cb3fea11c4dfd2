/**
 * An open that has begun. Its intent is the future record, under another name, and its branch is
 * signed in the reflog. So what a killed open left is told apart from a user's own branch or folder.
 */
import { existsSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import taskShape, { type TaskRecord } from '#schemas/task'
import {
  isFile,
  listIfPresent,
  readIfPresent,
  replaceJson,
  statIfPresent,
} from '../../base/files/files.ts'
import { readReflogMessages } from '../../base/git/log.ts'
import {
  branchRef,
  createBranch,
  findBranchCommit,
  readCurrentBranch,
} from '../../base/git/refs.ts'
import { parseShaped } from '../../base/json/shape.ts'
import { type Project, pathIn } from '../../base/project/project.ts'
import { stateFolder } from '../../base/project/state-folders.ts'
import { taskPaths } from './record.ts'

const PENDING_RECORD = 'opening.json'

export function writePendingRecord(project: Project, record: TaskRecord): void {
  stateFolder(project, 'tasks')
  replaceJson(pendingRecordFile(project, record.id), record)
}

/** The task exists from this moment. */
export function publishPendingRecord(project: Project, id: string): void {
  renameSync(pendingRecordFile(project, id), taskPaths(project, id).file)
}

/** Whether a folder without a record is an open's. One killed at once has at most a draft in it. */
export function isBeingOpened(folder: string): boolean {
  if (existsSync(join(folder, PENDING_RECORD))) return true
  const isTemporaryFile = ({ name }: { name: string }) => name.startsWith('.concorde-draft-')
  return (
    statIfPresent(folder)?.isDirectory() === true && listIfPresent(folder).every(isTemporaryFile)
  )
}

/** The intent of an earlier open of this name that came as far as making its branch. */
export async function findUnfinishedOpen(
  project: Project,
  id: string,
): Promise<TaskRecord | undefined> {
  const file = pendingRecordFile(project, id)
  const bytes = readIfPresent(file)
  const record = bytes && parseShaped(bytes, file, taskShape, 'record_unreadable').value
  return record && (await isBranchFromOpen(project, record)) ? record : undefined
}

export function createTaskBranch({ root }: Project, record: TaskRecord): Promise<void> {
  return createBranch(root, record.branch, record.base_commit, reflogMessage(record))
}

export async function isBranchFromOpen({ root }: Project, record: TaskRecord): Promise<boolean> {
  if (!(await findBranchCommit(root, record.branch))) return false
  return (await readReflogMessages(root, branchRef(record.branch))).includes(reflogMessage(record))
}

/** What lies where the task's worktree belongs. Git writes the index last, and locks until then. */
export async function inspectWorktreeFolder(
  { gitFolder }: Project,
  { worktree, branch }: TaskRecord,
): Promise<'whole' | 'partial' | 'foreign'> {
  const gitFile = join(worktree, '.git')
  const adminFolder = isFile(gitFile) ? pathIn(gitFile) : undefined
  if (adminFolder === undefined || dirname(adminFolder) !== join(gitFolder, 'worktrees'))
    return 'foreign'
  if (existsSync(join(adminFolder, 'locked')) && !existsSync(join(adminFolder, 'index')))
    return 'partial'
  const current = await readCurrentBranch(worktree).catch(() => undefined)
  return current === branch ? 'whole' : 'foreign'
}

function pendingRecordFile(project: Project, id: string): string {
  return join(taskPaths(project, id).folder, PENDING_RECORD)
}

function reflogMessage({ id, created_at }: TaskRecord): string {
  return `concorde task open ${id} at ${created_at}`
}

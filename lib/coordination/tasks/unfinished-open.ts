/**
 * Recognizes what an interrupted `task open` left behind, so that it is never confused with a
 * user's own branch or folder. An open first writes the task's record as opening.json, and marks
 * the branch that it creates with a reflog message.
 */

import { existsSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import taskShape, { type TaskRecord } from '#schemas/task'
import { isFile, listIfPresent, replaceJson, statIfPresent } from '../../base/files/files.ts'
import { readRecord } from '../../base/files/stored.ts'
import { readReflogMessages } from '../../base/git/log.ts'
import {
  branchRef,
  createBranch,
  findBranchCommit,
  readCurrentBranch,
} from '../../base/git/refs.ts'
import { type Project, pathIn } from '../../base/project/project.ts'
import { stateFolder } from '../../base/project/state-folders.ts'
import { topOfWorktree } from '../../base/project/subfolder.ts'
import { taskPaths } from './record.ts'

const PENDING_RECORD = 'opening.json'

export function writePendingRecord(project: Project, record: TaskRecord): void {
  stateFolder(project, 'tasks')
  replaceJson(pendingRecordFile(project, record.id), record)
}

/** The task exists once this rename is done. */
export function publishPendingRecord(project: Project, id: string): void {
  renameSync(pendingRecordFile(project, id), taskPaths(project, id).file)
}

/**
 * Whether an unfinished `task open` created this folder. One that was killed early leaves only a
 * temporary file.
 */
export function isBeingOpened(folder: string): boolean {
  if (existsSync(join(folder, PENDING_RECORD))) return true
  const isTemporaryFile = ({ name }: { name: string }) => name.startsWith('.concorde-draft-')
  return (
    statIfPresent(folder)?.isDirectory() === true && listIfPresent(folder).every(isTemporaryFile)
  )
}

/**
 * Returns the pending record of an earlier open with this name, if that open created its branch.
 */
export async function findUnfinishedOpen(
  project: Project,
  id: string,
): Promise<TaskRecord | undefined> {
  const record = readRecord(pendingRecordFile(project, id), taskShape)
  return record && (await isBranchFromOpen(project, record)) ? record : undefined
}

export function createTaskBranch({ root }: Project, record: TaskRecord): Promise<void> {
  return createBranch(root, record.branch, record.base_commit, reflogMessage(record))
}

export async function isBranchFromOpen({ root }: Project, record: TaskRecord): Promise<boolean> {
  if (!(await findBranchCommit(root, record.branch))) return false
  return (await readReflogMessages(root, branchRef(record.branch))).includes(reflogMessage(record))
}

/**
 * Tells whether the folder at the task's worktree path is its complete worktree, one whose checkout
 * was interrupted, or something else. `git worktree add` keeps a `locked` file until it has written
 * the index.
 */
export async function inspectWorktreeFolder(
  { gitFolder, primary }: Project,
  { worktree, branch }: TaskRecord,
): Promise<'complete' | 'partial' | 'foreign'> {
  const top = topOfWorktree(worktree, primary)
  const gitFile = join(top, '.git')
  const adminFolder = isFile(gitFile) ? pathIn(gitFile) : undefined
  if (adminFolder === undefined || dirname(adminFolder) !== join(gitFolder, 'worktrees'))
    return 'foreign'
  if (existsSync(join(adminFolder, 'locked')) && !existsSync(join(adminFolder, 'index')))
    return 'partial'
  const current = await readCurrentBranch(top).catch(() => undefined)
  return current === branch ? 'complete' : 'foreign'
}

function pendingRecordFile(project: Project, id: string): string {
  return join(taskPaths(project, id).folder, PENDING_RECORD)
}

function reflogMessage({ id, created_at }: TaskRecord): string {
  return `concorde task open ${id} at ${created_at}`
}

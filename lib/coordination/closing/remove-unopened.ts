import { existsSync } from 'node:fs'
import type { TaskRecord } from '#schemas/task'
import { holdsFiles } from '../../base/files/walk.ts'
import { findWorktreeGitFolder, removeWorktree } from '../../base/git/worktrees.ts'
import type { Project } from '../../base/project/project.ts'
import { topOfWorktree } from '../../base/project/subfolder.ts'
import { inspectWorktreeFolder } from '../tasks/unfinished-open.ts'
import { deleteSpareFiles, finishMoves, listMoved, moveWorktreeAside } from './move-aside.ts'
import { describeKeptFiles } from './report-kept.ts'
import { surveyWorktree } from './survey.ts'

/**
 * Removes the worktree of a `task open` that failed or was killed. A hook or the user may already
 * have written there, so it returns a message for anything that it had to keep.
 */
export async function removeUnopenedWorktree(project: Project, record: TaskRecord) {
  const { id, worktree, base_commit: commit, created_at } = record
  const move = { worktree, task: id, name: id }
  if (!findWorktreeGitFolder(project, worktree)) return []
  const top = topOfWorktree(worktree, project.primary)
  if (existsSync(top)) {
    const startedMs = Date.now()
    const isPartial = (await inspectWorktreeFolder(project, record)) !== 'complete'
    const survey = await surveyWorktree(project, { worktree, commit, startedMs, isPartial })
    // The open may have failed on a full disk, so write a record only if something is left.
    deleteSpareFiles(top, survey)
    if (existsSync(top)) await moveWorktreeAside(project, move, survey)
  } else {
    await finishMoves(project, move)
  }
  // Git locks a worktree until it has checked it out.
  await removeWorktree(project.primary, worktree, { evenIfLocked: true, ignoreRefusal: true })
  return listMoved(project, worktree)
    .filter(({ record, folder }) => (record?.kept_at ?? '') >= created_at && holdsFiles(folder))
    .map(describeKeptFiles)
}

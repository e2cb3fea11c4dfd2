/** Before a command runs, undoes what a move, a copy or `git clean -xdf` has done to the project's tasks. */

import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { Refusal } from '../errors/refusal.ts'
import { isFile, mayAccess, replaceFile } from '../files/files.ts'
import { unlessDamaged } from '../files/stored.ts'
import { isSameFolder } from '../project/git-folders.ts'
import { recordPrimary } from '../project/primary.ts'
import { type Project, requireProject } from '../project/project.ts'
import { recordFolders, stateFolder, statePath } from '../project/state-folders.ts'
import { findTop } from '../project/subfolder.ts'
import { relinkRepositoryOf, relinkWorktrees } from './relink-worktrees.ts'
import { relocateTasks } from './relocate-tasks.ts'
import { backUpTask, listBackedUpTasks, readSoundFile, restoreTask } from './task-backups.ts'

/** Like `requireProject`. If nothing has happened to the project, it costs a few small reads more. */
export function openProject(start: string): Project {
  const project = recoverProject(requireProject(start))
  if (existsSync(project.gitFolder)) return project
  throw new Refusal({
    code: 'not_a_repository',
    detail: `the Git folder of ${project.root} is gone from ${project.gitFolder}`,
    remedy: `If the repository was moved, run in it: git worktree repair ${project.root}`,
  })
}

/** Each step can be repeated, so the next command finishes a recovery that was killed. */
export function recoverProject(found: Project): Project {
  const project = relinkRepositoryOf(findTop(found.root)) ? requireProject(found.root) : found
  const file = locationFile(project)
  const former = readSoundFile(file)?.toString()
  if (former !== undefined && isSameFolder(former, project.primary)) return project
  if (!mayRecover(project)) return project
  const backedUp = listBackedUpTasks(project)
  const hasTasks = backedUp.length > 0 || recordFolders(project, 'tasks').length > 0
  if (!hasTasks && former === undefined) return project

  for (const id of backedUp) restoreTask(project, id)
  relinkWorktrees(project.gitFolder, project.primary)
  relocateTasks(project, former !== undefined)
  unlessDamaged(() => {
    for (const folder of recordFolders(project, 'tasks')) backUpTask(project, basename(folder))
    recordLocation(project)
  })
  return project
}

/** Notes where the project is, beside the task records. If this note is gone or wrong, so are they. */
export function recordLocation(project: Project): void {
  recordPrimary(project)
  stateFolder(project, 'tasks')
  replaceFile(locationFile(project), project.primary)
}

function mayRecover(project: Project): boolean {
  // A sandbox shows the Git folder read-only and hides the records, which only look lost there.
  if (!mayAccess(project.gitFolder, 'write')) return false
  const tasks = statePath(project, 'tasks')
  if (!existsSync(tasks)) return !existsSync(dirname(tasks)) || mayAccess(dirname(tasks), 'write')
  return !isFile(tasks) && mayAccess(tasks, 'read') && mayAccess(tasks, 'write')
}

export function locationFile(project: Project): string {
  return join(statePath(project, 'tasks'), '.location')
}

/** Task records and bindings hold absolute paths. This corrects them in a project that was moved or copied. */

import { existsSync, renameSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import bindingShape, { type Binding } from '#schemas/binding'
import { futureRealPath, replaceJson } from '../files/files.ts'
import { readRecord, unlessDamaged } from '../files/stored.ts'
import { BINDING, WORKTREES } from '../project/file-names.ts'
import { findOwnGitFolder, isRegistered, readRegisteredWorktree } from '../project/git-folders.ts'
import type { Project } from '../project/project.ts'
import { recordFolders, statePath } from '../project/state-folders.ts'
import { projectIn, topOfWorktree } from '../project/subfolder.ts'
import { findLinkedWorktree, listOwnGitFolders, registerWorktree } from './relink-worktrees.ts'
import { readSoundRecord } from './task-backups.ts'

/** Call it after `relinkWorktrees`. `hasMoved` is false if nothing says where the project was before. */
export function relocateTasks(project: Project, hasMoved: boolean): void {
  const ownFolders = listOwnGitFolders(project.gitFolder)
  const worktrees = ownFolders
    .flatMap((folder) => findLinkedWorktree(folder) ?? [])
    .map((top) => projectIn(top, project.primary))
  const topOf = (worktree: string) => topOfWorktree(worktree, project.primary)
  const folders = [...recordFolders(project, 'tasks'), ...recordFolders(project, 'history')]
  for (const folder of folders) {
    for (const file of [join(folder, 'task.json'), join(folder, 'opening.json')]) {
      const record = readSoundRecord(file)
      if (!record) continue
      const { id, worktree: former, closed } = record
      const usual = futureRealPath(projectIn(join(project.primary, WORKTREES, id), project.primary))
      const found = worktrees.includes(former) ? former : findBound(worktrees, id, former, topOf)
      const isOriginals = isRegistered(former) && !ownFolders.includes(findOwnGitFolder(former))
      // A task whose worktree did not come along gets the usual path, and so reports it as gone.
      const worktree = found ?? (hasMoved || isOriginals ? usual : former)
      if (found && !closed) relocateBinding(project, found, folder)
      if (worktree === former) continue
      if (isOriginals && dirname(folder) === statePath(project, 'tasks')) disownSessions(folder)
      const stale = ownFolders.find((each) => readRegisteredWorktree(each) === topOf(former))
      if (stale && !found) registerWorktree(stale, topOf(worktree))
      replaceJson(file, { ...record, worktree })
    }
  }
}

/** After a kill, the binding may have its new path already. */
function findBound(
  worktrees: string[],
  id: string,
  former: string,
  topOf: (worktree: string) => string,
): string | undefined {
  return worktrees.find((worktree) => {
    const binding = readSoundBinding(worktree)
    if (binding) return binding.workspace === id && [former, worktree].includes(binding.root)
    // `git clean` has removed the binding, so only the folder's name is left to go by.
    return basename(topOf(former)) === basename(topOf(worktree))
  })
}

function relocateBinding({ primary }: Project, root: string, taskFolder: string): void {
  const file = join(root, BINDING)
  const binding = readSoundBinding(root)
  const concorde = join(primary, '.concorde')
  if (!binding || (binding.root === root && binding.concorde === concorde)) return
  replaceJson(file, { ...binding, root, concorde, traces: join(taskFolder, 'workspace') })
}

function readSoundBinding(root: string): Binding | undefined {
  return unlessDamaged(() => readRecord(join(root, BINDING), bindingShape))
}

/** Ending the task in the copy would otherwise stop and delete the agent sessions of the original. */
function disownSessions(taskFolder: string): void {
  const sessions = join(taskFolder, 'sessions')
  if (existsSync(sessions)) renameSync(sessions, `${sessions}-before-copy-${Date.now()}`)
}

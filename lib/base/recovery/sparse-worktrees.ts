/**
 * In cone mode, `git sparse-checkout set` deletes a tracked folder that it leaves out, together with
 * the ignored files in it. That includes `.claude/worktrees/`. So a sparse checkout has its task
 * worktrees in a folder without tracked files, and only a link to each in the usual place.
 */

import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { Refusal } from '../errors/refusal.ts'
import {
  futureRealPath,
  listIfPresent,
  mayAccess,
  readIfPresent,
  replaceFile,
  statIfPresent,
} from '../files/files.ts'
import { writeIndexedFiles } from '../git/indexed-files.ts'
import { SPARSE_WORKTREES, WORKTREES } from '../project/file-names.ts'
import { readRegisteredWorktree, sparsePatternsFile } from '../project/git-folders.ts'
import type { Project } from '../project/project.ts'
import { findPrefix } from '../project/subfolder.ts'
import { listed } from '../text/text.ts'
import { listOwnGitFolders } from './relink-worktrees.ts'
import { backupsPath, listBackedUpTasks, readSoundRecord } from './task-backups.ts'

const RESTORING = '.restoring-'

/** Where the top of a new task's worktree goes, unless the user says otherwise. */
export function findDefaultWorktree({ primary }: Project, id: string): string {
  if (!existsSync(sparsePatternsFile(primary))) return join(primary, WORKTREES, id)
  if (!findPrefix(primary)) return join(primary, SPARSE_WORKTREES, id)
  throw new Refusal({
    code: 'subfolder_unsupported',
    detail: 'the checkout is sparse, so Git could delete a worktree in this subfolder',
    remedy: 'Put the worktree outside the checkout, with: concorde task open --path DIR',
  })
}

export function isSparseWorktree({ primary }: Project, worktree: string): boolean {
  return dirname(worktree) === join(primary, SPARSE_WORKTREES)
}

/** The rule is in the Git folder, since only this clone needs it and `git clean` must not remove it. */
export function ignoreSparseWorktrees({ gitFolder }: Project): void {
  const [file, rule] = [join(gitFolder, 'info', 'exclude'), `/${SPARSE_WORKTREES}/`]
  const rules = readIfPresent(file)?.toString() ?? ''
  if (rules.split(/\r?\n/).includes(rule)) return
  const separator = rules === '' || rules.endsWith('\n') ? '' : '\n'
  mkdirSync(dirname(file), { recursive: true })
  appendFileSync(file, `${separator}${rule}\n`)
}

/** Makes the link for `worktree` exist exactly if the worktree does. Anything else in its place stays. */
export function updateWorktreeLink(project: Project, worktree: string): void {
  if (!isSparseWorktree(project, worktree)) return
  const link = join(project.primary, WORKTREES, basename(worktree))
  const target = relative(futureRealPath(dirname(link)), worktree)
  const stats = statIfPresent(link)
  if (existsSync(worktree) && !stats) {
    mkdirSync(dirname(link), { recursive: true })
    try {
      symlinkSync(target, link)
    } catch (error) {
      // Another command may have been quicker.
      if (!statIfPresent(link)) throw error
    }
  } else if (!existsSync(worktree) && stats?.isSymbolicLink() && readlinkSync(link) === target) {
    rmSync(link, { force: true })
  }
}

/**
 * Puts back what Git has deleted with `.claude/`: the links, and the worktrees of tasks that were
 * opened before the checkout became sparse. Returns what to tell the user.
 */
export async function recoverSparseWorktrees(project: Project): Promise<string | undefined> {
  const patterns = statIfPresent(sparsePatternsFile(project.primary))
  if (!patterns || !mayAccess(project.gitFolder, 'write')) return undefined
  const usual = join(project.primary, WORKTREES)
  const tasks = listBackedUpTasks(project)
    .flatMap((id) => readSoundRecord(join(backupsPath(project), id, 'task.json')) ?? [])
    .filter(({ closed }) => !closed)
  const lost = (statIfPresent(usual) ? [] : tasks).flatMap(({ id, worktree, created_at }) => {
    if (dirname(worktree) !== usual || Date.parse(created_at) > patterns.mtimeMs) return []
    const ownFolder = listOwnGitFolders(project.gitFolder).find(
      (folder) => readRegisteredWorktree(folder) === worktree,
    )
    return ownFolder ? { id, name: basename(worktree), ownFolder } : []
  })
  if (lost.length > 0) await restoreWorktrees(project, lost)
  for (const { worktree } of tasks) updateWorktreeLink(project, worktree)
  if (lost.length === 0) return undefined
  return `git sparse-checkout left out .claude/, so Git deleted the worktree of ${listed(lost.map(({ id }) => id))}. What was committed or staged there is restored. Unstaged edits and untracked files are lost. Until those tasks have ended, name .claude in each git sparse-checkout set.`
}

/** One rename puts all of them in place, so after a kill the next command starts again. */
async function restoreWorktrees(project: Project, lost: { name: string; ownFolder: string }[]) {
  const [parent, usual] = [
    join(project.primary, SPARSE_WORKTREES),
    join(project.primary, WORKTREES),
  ]
  const draft = join(parent, RESTORING + process.pid)
  ignoreSparseWorktrees(project)
  try {
    for (const { name, ownFolder } of lost) await restoreCheckout(ownFolder, join(draft, name))
    mkdirSync(dirname(usual), { recursive: true })
    renameSync(draft, usual)
  } catch (error) {
    rmSync(draft, { recursive: true, force: true })
    // Another command may have been quicker.
    if (!existsSync(usual)) throw error
  }
  for (const { name } of listIfPresent(parent).filter(({ name }) => name.startsWith(RESTORING))) {
    rmSync(join(parent, name), { recursive: true, force: true })
  }
}

async function restoreCheckout(ownFolder: string, folder: string): Promise<void> {
  replaceFile(join(folder, '.git'), `gitdir: ${ownFolder}\n`)
  for (const path of await writeIndexedFiles(ownFolder, folder)) {
    const clone = join(ownFolder, 'modules', path)
    if (existsSync(join(clone, 'index'))) await restoreCheckout(clone, join(folder, path))
  }
}

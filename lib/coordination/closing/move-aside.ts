/**
 * Removes a worktree without losing what exists only there. One rename moves all of it into the kept
 * folder, and only then are the spare files deleted. So a kill, a full disk or a program that is
 * still writing can only leave too much.
 */

import {
  existsSync,
  lstatSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs'
import { join } from 'node:path'
import type { KeptRecord, WorktreeSurvey } from '#schemas/kept-record'
import { isWithin } from '../../base/files/paths.ts'
import { holdsFiles } from '../../base/files/walk.ts'
import { detachFromWorktree } from '../../base/git/submodules.ts'
import { findWorktreeGitFolder, removeWorktree } from '../../base/git/worktrees.ts'
import { listProcessesIn } from '../../base/process/working-folders.ts'
import type { Project } from '../../base/project/project.ts'
import { projectIn, topOfWorktree } from '../../base/project/subfolder.ts'
import { updateWorktreeLink } from '../../base/recovery/sparse-worktrees.ts'
import {
  findFreeId,
  type KeptEntry,
  listEntries,
  removeEntry,
  storePath,
  writeRecord,
} from '../../kernel/kept/store.ts'
import { repairLink } from './git-links.ts'
import { listClones } from './survey.ts'

export interface Move {
  worktree: string
  task: string
  /** The name to keep the files under. */
  name: string
}

export async function moveWorktreeAside(project: Project, move: Move, survey: WorktreeSurvey) {
  const id = findFreeId(project, move.name)
  writeRecord(project, id, { ...describe(project, move, 'worktree'), unfinished: survey })
  try {
    renameIntoStore(topOfWorktree(move.worktree, project.primary), storePath(project, id))
  } catch (error) {
    removeEntry(project, id)
    throw error
  }
  await finishMoves(project, move)
}

/** Does what follows the rename, also for a command that was killed. Each step may be repeated. */
export async function finishMoves(project: Project, move: Move): Promise<void> {
  const entries = listMoved(project, move.worktree).filter(({ record }) => record?.unfinished)
  const isGone = !existsSync(topOfWorktree(move.worktree, project.primary))
  updateWorktreeLink(project, move.worktree)
  // Without a survey the worktree was deleted by hand, and nothing is known about its clones.
  const surveys = entries.flatMap(({ record }) => record?.unfinished ?? [])
  const keepsClones = surveys.length === 0 || surveys.some((survey) => survey.has_own_clones)
  const gitFolder = findWorktreeGitFolder(project, move.worktree)
  const clones = gitFolder && join(gitFolder, 'modules')
  if (isGone && keepsClones && clones) await moveClonesAside(project, move, clones)
  for (const entry of entries) repairLinks(project, entry, clones)
  // Git still lists a worktree whose folder is gone, and treats its branch as checked out.
  if (isGone) await removeWorktree(project.primary, move.worktree, { ignoreRefusal: true })
  for (const { id, folder, record } of entries) {
    if (!record?.unfinished) continue
    deleteSpareFiles(folder, record.unfinished)
    if (existsSync(folder)) writeRecord(project, id, { ...record, unfinished: undefined })
    else removeEntry(project, id)
  }
}

/** The entries that came from this worktree, including those of an earlier task at the same path. */
export function listMoved(project: Project, worktree: string): KeptEntry[] {
  const top = topOfWorktree(worktree, project.primary)
  return listEntries(project).filter(({ record }) => record?.from === top)
}

/** A file that cannot be deleted is simply kept. */
export function deleteSpareFiles(folder: string, survey: WorktreeSurvey): void {
  const tryEach = (paths: string[], remove: (path: string) => void) => {
    for (const path of paths) {
      try {
        remove(join(folder, path))
      } catch {}
    }
  }
  tryEach(survey.rebuildable, (path) => rmSync(path, { recursive: true }))
  tryEach(survey.copies, (path) => lstatSync(path).ctimeMs < survey.started_ms && unlinkSync(path))
  // A program that still runs there can go on writing only while its folders exist.
  if (listProcessesIn(folder).length === 0) tryEach(survey.folders, rmdirSync)
}

/** Removes the empty folders that were left for a program, once that has ended. */
export function removeIfUnused(project: Project, { id, folder }: KeptEntry): void {
  if (!holdsFiles(folder) && listProcessesIn(folder).length === 0) removeEntry(project, id)
}

function describe(
  { primary }: Project,
  { task, worktree }: Move,
  kind: KeptRecord['kind'],
): KeptRecord {
  const from = topOfWorktree(worktree, primary)
  return { schema_version: 1, kind, task, from, kept_at: new Date().toISOString() }
}

/** A worktree on another file system stays there, since a copy could fill the disk or miss a write. */
function renameIntoStore(worktree: string, entry: string): void {
  try {
    renameSync(worktree, entry)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error
    const beside = `${worktree}.kept-${Date.now()}`
    symlinkSync(beside, entry)
    renameSync(worktree, beside)
  }
}

async function moveClonesAside(project: Project, move: Move, clones: string): Promise<void> {
  const gitFolders = listClones(clones)
  if (gitFolders.length === 0) return
  for (const gitFolder of gitFolders) await detachFromWorktree(project.primary, gitFolder)
  const id = findFreeId(project, `${move.name}+submodules`)
  writeRecord(project, id, describe(project, move, 'submodules'))
  renameSync(clones, storePath(project, id))
}

function repairLinks(project: Project, { folder, record }: KeptEntry, clones?: string): void {
  if (!record?.unfinished) return
  const keptClones = listMoved(project, projectIn(record.from, project.primary)).find(
    (each) => each.record?.kind === 'submodules' && each.record.kept_at >= record.kept_at,
  )
  const findNewPath = (path: string) => {
    if (isWithin(path, record.from)) return folder + path.slice(record.from.length)
    const isClone = keptClones && clones && isWithin(path, clones)
    return isClone ? keptClones.folder + path.slice(clones.length) : path
  }
  for (const link of record.unfinished.links) repairLink(link, findNewPath)
}

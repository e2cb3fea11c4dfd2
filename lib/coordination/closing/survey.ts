/**
 * Lists what may be deleted from a worktree. Whatever it does not list is kept, so a file that it
 * cannot read or does not recognize is safe.
 */

import { type Dirent, existsSync, lstatSync, readlinkSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { WorktreeSurvey } from '#schemas/kept-record'
import { digestOfFile } from '../../base/files/digest.ts'
import { isFile, mayAccess, realPathIfPresent } from '../../base/files/files.ts'
import { foldersAbove, isWithin } from '../../base/files/paths.ts'
import { MIB } from '../../base/files/sizes.ts'
import { listIfReadable } from '../../base/files/walk.ts'
import { listFilesHiddenFromStatus } from '../../base/git/list-files.ts'
import { listCommitsOnNoRemote } from '../../base/git/log.ts'
import {
  findExistingObjects,
  hashUnfilteredFiles,
  listTree,
  SUBMODULE_MODE,
  type TreeEntry,
} from '../../base/git/objects.ts'
import { readStatus } from '../../base/git/status.ts'
import { findWorktreeGitFolder } from '../../base/git/worktrees.ts'
import { type Project, pathIn } from '../../base/project/project.ts'
import { findPrefix, findTop, topOfWorktree } from '../../base/project/subfolder.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import { listAutostashes } from './back-up-git-folder.ts'
import { listEditedPackageFiles } from './edited-packages.ts'
import { findRepositories, isGitFolder, readLinks } from './git-links.ts'
import { isRebuildable, isTaggedAsCache } from './rebuildable.ts'

/** A larger file is kept without a comparison, since other commands are waiting for the merge lock. */
const LARGEST_COMPARED = 256 * MIB

export interface SurveyRequest {
  worktree: string
  /** A commit that stays in the repository, and holds the worktree's tracked files. */
  commit: string
  /** Taken before `commit` was chosen. */
  startedMs: number
  /** Whether Git may not have finished the checkout, and so cannot say what has changed. */
  isPartial?: boolean
}

interface Surveyor extends SurveyRequest {
  project: Project
  survey: WorktreeSurvey
  /** From the worktree's top to the project. */
  prefix: string
  /** Where Git keeps the clones of the worktree's submodules. */
  clones: string | undefined
  /** The clones whose commits all exist elsewhere. */
  spareClones: string[]
}

export async function surveyWorktree(
  project: Project,
  request: SurveyRequest,
): Promise<WorktreeSurvey> {
  const survey: WorktreeSurvey = {
    started_ms: request.startedMs,
    copies: [],
    rebuildable: [],
    folders: [],
    links: [],
    has_own_clones: false,
  }
  const gitFolder = findWorktreeGitFolder(project, request.worktree)
  const clones = gitFolder && join(gitFolder, 'modules')
  // The whole worktree goes, so every path here starts at its top.
  const [worktree, primary] = [
    topOfWorktree(request.worktree, project.primary),
    findTop(project.primary),
  ]
  const surveyor: Surveyor = {
    ...request,
    worktree,
    project: { ...project, primary },
    prefix: findPrefix(project.primary),
    survey,
    clones,
    spareClones: [],
  }
  await surveyCheckout(surveyor, '', await listTree(primary, request.commit))
  survey.has_own_clones = listClones(clones).some((each) => !surveyor.spareClones.includes(each))
  return survey
}

/** The Git folders in a `modules` folder, with those of nested submodules. */
export function listClones(modules: string | undefined): string[] {
  const clones = modules ? findRepositories(modules) : []
  return clones.flatMap((clone) => [clone, ...listClones(join(clone, 'modules'))])
}

/** `base` is the folder of a submodule, or `''`. */
async function surveyCheckout(surveyor: Surveyor, base: string, tree: TreeEntry[]): Promise<void> {
  const { worktree, survey, isPartial } = surveyor
  const tracked = new Map(tree.map((entry) => [join(base, entry.path), entry]))
  const trackedFolders = new Set([...tracked.keys()].flatMap(foldersAbove))
  const unsure = isPartial ? tracked : await findUnsureFiles(worktree, base)
  const gitFile = join(base, '.git')
  const folders: string[] = []
  const toHash: string[] = []
  const submodules: string[] = []

  const visit = (folder: string) => {
    for (const entry of listIfReadable(join(worktree, folder)) ?? []) {
      const path = join(folder, entry.name)
      const mode = tracked.get(path)?.mode
      if (path === gitFile) continue
      if (entry.isDirectory()) {
        if (trackedFolders.has(`${path}/`)) visit(path)
        else if (mode === SUBMODULE_MODE && hasOwnClone(surveyor, path)) submodules.push(path)
        else surveyUntracked(surveyor, path, entry)
      } else if (mode && !unsure.has(path)) {
        survey.copies.push(path)
      } else if (mode && entry.isFile() && mayAccess(join(worktree, path), 'read')) {
        toHash.push(path)
      } else {
        surveyUntracked(surveyor, path, entry)
      }
    }
    folders.push(folder)
  }
  visit(base)

  const files = toHash.map((path) => join(worktree, path))
  const hashes = files.length > 0 ? await hashUnfilteredFiles(surveyor.project.primary, files) : []
  for (const [index, path] of toHash.entries()) {
    const isInGit = hashes[index] === tracked.get(path)?.object
    if (isInGit || isInPrimary(surveyor, path)) survey.copies.push(path)
  }
  for (const path of submodules) await surveySubmodule(surveyor, path)
  // This goes last, so that Git still recognizes a checkout whose removal was interrupted.
  survey.copies.push(gitFile)
  survey.folders = survey.folders.concat(folders)
}

/** The tracked files that have changed, or that may have changed although Git does not say so. */
async function findUnsureFiles(worktree: string, base: string): Promise<Set<string>> {
  const root = join(worktree, base)
  const [changes, hidden] = await Promise.all([
    readStatus(root, { withoutSubmodules: true }),
    listFilesHiddenFromStatus(root),
  ])
  return new Set([...changes.map(({ path }) => path), ...hidden].map((path) => join(base, path)))
}

function hasOwnClone({ worktree, clones, isPartial }: Surveyor, path: string): boolean {
  const marker = join(worktree, path, '.git')
  return !isPartial && clones !== undefined && isFile(marker) && isWithin(pathIn(marker), clones)
}

async function surveySubmodule(surveyor: Surveyor, path: string): Promise<void> {
  const { project, worktree } = surveyor
  const [clone, primaryClone] = [join(worktree, path), join(project.primary, path)]
  const gitFolder = pathIn(join(clone, '.git'))
  const links = readLinks(gitFolder)
  surveyor.survey.links.push(...links)
  // Uncommitted work needs the clone's index and the other files, so all of it is kept.
  if (listAutostashes(gitFolder).length > 0 || (await readStatus(clone)).length > 0) {
    surveyor.survey.links.push(...findRepositories(clone).flatMap(readLinks))
    return
  }
  await surveyCheckout(surveyor, path, await listTree(clone, 'HEAD'))
  const commits = await listCommitsOnNoRemote(clone)
  const other = isWorktree(primaryClone) ? primaryClone : project.primary
  const isSpare = (await findExistingObjects(other, commits)).size === commits.length
  // A fetch copies commits, but not their LFS files.
  const mayHoldLfsFiles = commits.length > 0 && existsSync(join(gitFolder, 'lfs'))
  if (isSpare && !mayHoldLfsFiles && links.length === 0) surveyor.spareClones.push(gitFolder)
}

/**
 * A folder is kept whole if any file in it exists only here. Half of a database or a data set would
 * be of no use.
 */
function surveyUntracked(surveyor: Surveyor, top: string, topEntry: Dirent): void {
  const { worktree, survey } = surveyor
  const [copies, folders]: [string[], string[]] = [[], []]
  let isNeeded = false
  const visit = (path: string, entry: Dirent) => {
    const file = join(worktree, path)
    const isFolder = entry.isDirectory()
    const entries = isFolder ? listIfReadable(file) : []
    if (!entries || isGitFolder(entries) || entries.some(({ name }) => name === '.git')) {
      survey.links.push(...findRepositories(file).flatMap(readLinks))
      isNeeded = true
      return
    }
    const start = path.startsWith(surveyor.prefix) ? surveyor.prefix : ''
    const isCache =
      isRebuildable(join(worktree, start), path.slice(start.length)) ||
      (isFolder && isTaggedAsCache(file))
    // `pip install -e git+…` puts a repository, which someone may have edited, among the packages.
    if (isCache && !(isFolder && findRepositories(file).length > 0)) {
      surveyRebuildable(surveyor, path)
    } else if (isFolder) {
      for (const inner of entries) visit(join(path, inner.name), inner)
      folders.push(path)
    } else {
      const holdsNothing = entry.isSocket() || entry.isFIFO()
      isNeeded ||= !holdsNothing && !isInPrimary(surveyor, path)
      copies.push(path)
    }
  }
  visit(top, topEntry)
  if (isNeeded) return
  for (const path of copies) survey.copies.push(path)
  for (const path of folders) survey.folders.push(path)
}

/** Only the edited files are kept, since an install brings back the rest. */
function surveyRebuildable(surveyor: Surveyor, top: string): void {
  const { worktree, survey } = surveyor
  const edited = listEditedPackageFiles(join(worktree, top))
    .map((file) => relative(worktree, file))
    .filter((path) => !isInPrimary(surveyor, path))
  const [files, folders] = [new Set(edited), new Set(edited.flatMap(foldersAbove))]
  const visit = (path: string) => {
    if (folders.has(`${path}/`)) {
      for (const { name } of listIfReadable(join(worktree, path)) ?? []) visit(join(path, name))
    } else if (!files.has(path)) {
      survey.rebuildable.push(path)
    }
  }
  visit(top)
}

/** Whether the primary checkout has the same file or link at this path. */
function isInPrimary({ project, worktree }: Surveyor, path: string): boolean {
  const [own, other] = [join(worktree, path), join(project.primary, path)]
  const real = realPathIfPresent(other)
  // The primary checkout may only have a link to the worktree's file.
  if (!real || isWithin(real, worktree)) return false
  try {
    const [stats, otherStats] = [lstatSync(own), lstatSync(real)]
    if (stats.isSymbolicLink()) {
      return realPathIfPresent(own) === real || readlinkSync(own) === readlinkSync(other)
    }
    if (!stats.isFile() || !otherStats.isFile() || stats.size !== otherStats.size) return false
    return stats.size <= LARGEST_COMPARED && digestOfFile(own) === digestOfFile(real)
  } catch {
    return false
  }
}

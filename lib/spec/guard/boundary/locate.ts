/** Finds the files that a path from an agent stands for, and the worktree of each. */

import { existsSync, readdirSync, readlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path'
import {
  futureRealPath,
  normalizeThroughLinks,
  statIfPresent,
  unlessUnreadable,
} from '../../../base/files/files.ts'
import { isWithin } from '../../../base/files/paths.ts'
import { findProject, type Project } from '../../../base/project/project.ts'
import { findPrefix, findTop } from '../../../base/project/subfolder.ts'

/** As many as Linux follows. */
const MOST_LINKS = 40

export interface Target {
  /** Real and absolute. */
  file: string
  /** Absent for a file in no worktree of the session's repository. */
  inside?: { project: Project; path: string }
}

/** The worktree in which the session began, else the one where the agent is, else the one where its hook runs. */
export function findHome({ home, cwd }: { home?: string; cwd: string }): Project | undefined {
  let first: Project | undefined
  for (const folder of [home, cwd, '.']) {
    const project = folder ? findProject(futureRealPath(resolve(folder))) : undefined
    if (project && existsSync(join(project.root, '.concorde'))) return project
    first ??= project
  }
  return first
}

/** After a link, some agents read `..` as the kernel does and some do not. So a path may stand for two files. */
export function locateTargets(
  home: Project,
  cwd: string,
  { path, removes }: { path: string; removes?: boolean },
): Target[] {
  const expanded = path.replace(/^~(?=\/)/, homedir)
  const absolute = isAbsolute(expanded) ? expanded : `${resolve(cwd)}/${expanded}`
  const spellings = new Set([resolve(absolute), normalizeThroughLinks(absolute)])
  const files = [...spellings].map(removes ? withRealFolder : followLinks)
  return [...new Set(files)].map((file) => locate(home, file))
}

/** The worktree of `home`'s repository that holds the real path `file`. A submodule is part of the one around it. */
export function findWorktreeOf(home: Project, file: string): Project | undefined {
  let folder = file
  while (!existsSync(folder)) folder = dirname(folder)
  let project = findProject(folder)
  while (project && project.gitFolder !== home.gitFolder) {
    project = project.root === '/' ? undefined : findProject(dirname(project.root))
  }
  const prefix = findPrefix(home.root)
  return project && (!prefix || findPrefix(project.root) === prefix) ? project : undefined
}

/** For a file outside `home`: whether it lies in the rest of the worktree, of which `home` is a subfolder. */
export function isBesideProject(home: Project, file: string): boolean {
  return (
    findPrefix(home.root) !== '' &&
    [home.root, home.primary].some((root) => isWithin(file, findTop(root)))
  )
}

/** `path` as the disk spells it. Only a file system that ignores case needs this. */
export function respell(root: string, path: string): string {
  if (!existsSync(join(root, '.GIT'))) return path
  const fold = (name: string) => name.normalize().toLowerCase()
  return path.split('/').reduce((folder, name) => {
    const names = unlessUnreadable(() => readdirSync(join(root, folder))) ?? []
    const found = names.includes(name) ? name : names.find((each) => fold(each) === fold(name))
    return join(folder, found ?? name)
  }, '')
}

function locate(home: Project, file: string): Target {
  const project = findWorktreeOf(home, dirname(file))
  // A bare repository may hold its worktrees, or lie in a folder that looks like one.
  const isInGitFolder = (path: string) => isWithin(path, home.gitFolder)
  if (!project || (isInGitFolder(file) && !isInGitFolder(project.root))) return { file }
  const path = respell(project.root, relative(project.root, file))
  return { file: join(project.root, path), inside: { project, path } }
}

/** Writing through a link whose target is missing creates the target. */
export function followLinks(path: string): string {
  let file = futureRealPath(path)
  for (let links = 0; links < MOST_LINKS && isLink(file); links++) {
    const target = readlinkSync(file)
    file = futureRealPath(
      normalizeThroughLinks(isAbsolute(target) ? target : `${dirname(file)}/${target}`),
    )
  }
  return file
}

/** A path that cannot exist must not make the hook fail, since that would let the rest of a patch through. */
function isLink(file: string): boolean {
  return unlessUnreadable(() => statIfPresent(file))?.isSymbolicLink() ?? false
}

function withRealFolder(path: string): string {
  return join(futureRealPath(dirname(path)), basename(path))
}

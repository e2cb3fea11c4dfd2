import { readFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join, relative } from 'node:path'
import { futureRealPath, statIfPresent } from '../../../base/files/files.ts'
import { isWithin } from '../../../base/files/paths.ts'
import { LONGEST_PATH } from '../../../base/files/sizes.ts'
import { listWorktreeTops } from '../../../base/git/worktrees.ts'
import {
  describeProtection,
  isAllowed,
  isProtected,
} from '../../../base/ownership/protected-paths.ts'
import type { Project } from '../../../base/project/project.ts'
import { BINDING } from '../../../kernel/records/binding.ts'

/** The settings of one session's hook and gate. They are stored where the session cannot write. */
export interface Policy {
  task: string
  /** The project, with the task's worktree as its root. */
  project: Project
  /** The folder of the session's `concorde` wrapper. */
  binFolder: string
  /** The user's own `core.excludesFile`, and the file that replaces it in the session. */
  usersIgnoreFile: string
  ignoreFile: string
  /** The value of `core.hooksPath` with which the session's own Git runs the hooks in their sandbox. */
  hooksFolder?: string
  /** As in a grant: the paths that the user allowed for the task, and the project's protected places. */
  allow?: string[]
  protected?: string[]
}

/** Files in the worktree that control where the session, Git and Concorde may write. */
export const BOUNDARY_FILES = [
  '.git',
  BINDING,
  '.claude/settings.json',
  '.claude/settings.local.json',
]

export function readPolicy(file = ''): Policy {
  return JSON.parse(readFileSync(file, 'utf8'))
}

export function needsAllow({ allow = [], protected: places }: Policy, path: string): boolean {
  return isProtected(path, places) && !isAllowed(path, allow, places)
}

/** Returns why the session may not write the absolute `path`, or undefined if it may. */
export function checkWritePath(policy: Policy, path: string): string | undefined {
  const { task, project } = policy
  if (path.length > LONGEST_PATH) return `a path has at most ${LONGEST_PATH} characters`
  const real = futureRealPath(path)
  if (statIfPresent(real)?.isSymbolicLink()) return `${path} is a broken symbolic link`
  if (BOUNDARY_FILES.some((name) => isWithin(real, join(project.root, name)))) {
    return `${real} is part of this session's own boundary`
  }
  const inProject = isWithin(real, project.root) ? relative(project.root, real) : ''
  if (needsAllow(policy, inProject)) return describeProtection(inProject)
  const { CLAUDE_JOB_DIR: job } = process.env
  const writable = [project.root, '/tmp', tmpdir(), ...(job ? [join(job, 'tmp')] : [])]
  // A forbidden folder may be inside a writable one, or contain one, so the deepest match decides.
  const forbidden = [
    ...listWorktreeTops(project).filter((top) => top !== project.root),
    project.gitFolder,
    homedir(),
  ]
  const depthAmong = (folders: string[]) =>
    Math.max(
      0,
      ...folders.map(futureRealPath).map((folder) => (isWithin(real, folder) ? folder.length : 0)),
    )
  if (depthAmong(writable) > depthAmong(forbidden)) return undefined
  return `${real} is outside the task ${task}, whose session writes only ${project.root} and temporary folders`
}

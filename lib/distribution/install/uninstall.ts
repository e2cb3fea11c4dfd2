import { existsSync, rmdirSync, rmSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { Uninstalled } from '#schemas/uninstalled'
import { Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, statIfPresent } from '../../base/files/files.ts'
import { foldersAbove, isWithin, sortedByBytes, withoutSlash } from '../../base/files/paths.ts'
import { RECEIPT } from '../../base/parts.ts'
import type { GuardedAgent } from '../../base/programs/agent-hooks.ts'
import {
  FRAMEWORK,
  LAUNCHER,
  SPARSE_WORKTREES,
  UPDATE_MARK,
  WORKTREES,
} from '../../base/project/file-names.ts'
import { FOCUS_FILE, guardSessionsFolder } from '../../base/project/git-folders.ts'
import type { Project } from '../../base/project/project.ts'
import { readPullRequestSettings } from '../../base/project/pull-request-settings.ts'
import { gitStatePath } from '../../base/project/subfolder.ts'
import { listOwnGitFolders } from '../../base/recovery/relink-worktrees.ts'
import { listed } from '../../base/text/text.ts'
import { listUnpublished, unpublishedFolder } from '../../kernel/primary/unpublished.ts'
import { listAgentEdits, PLUGIN } from './agents.ts'
import type { PlannedChanges } from './changes.ts'
import { planCiRemoval } from './ci-files.ts'
import { EditedFiles } from './edited-files.ts'
import { createGitignoreEdit, RECORD_RULES } from './ignore-rules.ts'
import { listPathsToIgnore } from './ignored-paths.ts'
import { planRepair } from './install.ts'
import * as paths from './paths.ts'
import type { Installed } from './receipt.ts'
import { listOpenTasks } from './running-work.ts'
import { listToolIgnoreEdits } from './tool-ignores.ts'
import { resolveLinksInProject } from './user-files.ts'

/** The framework is removed last, so that it can finish an uninstall that was killed. */
const OWN_FILES = [
  ...[paths.NPM_IGNORE, paths.PROTOCOL, UPDATE_MARK, '.concorde/locks', '.concorde/pending'],
  '.concorde/cache',
  RECEIPT,
  ...[paths.LAUNCHER_ATTRIBUTES, LAUNCHER, FRAMEWORK],
]

/** Adds to `changes` the removal of everything that the installer added. */
export function planUninstallation(changes: PlannedChanges, installed: Installed): Uninstalled {
  requireNoTasks(changes.project)
  const { parts, agents = [], isPython } = installed
  const { root } = changes.project
  const skill = resolveLinksInProject(root, paths.SKILL)
  const files = new EditedFiles(changes, installed)
  for (const edit of [
    createGitignoreEdit(parts),
    ...listAgentEdits(root, parts, agents).reverse(),
    ...listToolIgnoreEdits(root, listPathsToIgnore(root, skill, [])),
  ]) {
    files.remove(edit)
  }
  const { amended, emptied } = files.plan()
  const removed = [
    ...(agents.includes('opencode') ? [resolveLinksInProject(root, PLUGIN)] : []),
    ...(isPython ? paths.PYTHON_ONLY_FILES : []),
    skill,
    ...OWN_FILES,
  ].filter((path) => changes.has(path))
  const ci = planCiRemoval(changes)
  removed.unshift(...ci.removed)
  amended.push(...ci.amended)
  for (const path of removed) changes.remove(path)

  // The rules in .gitignore are removed, and the kept records must not show up as untracked files.
  const kept = RECORD_RULES.filter((folder) => countEntries(changes.project, folder) > 0)
  for (const folder of kept) changes.writeOwnFile(`${folder}.gitignore`, '*\n')
  if (hasUnpublishedRecords(changes.project)) {
    kept.push(`${relative(root, unpublishedFolder(changes.project))}/`)
  }
  return {
    removed: sortedByBytes([...emptied, ...removed]),
    amended: sortedByBytes(amended),
    kept,
    ...(ci.kept.length > 0 && { edited_ci_files: ci.kept }),
  }
}

/** Takes the guard away from some agents, and leaves the rest of the installation. */
export async function planAgentRemoval(
  changes: PlannedChanges,
  installed: Installed,
  dropped: GuardedAgent[],
): Promise<Uninstalled> {
  const { parts, mode } = installed
  const agents = installed.agents?.filter((agent) => !dropped.includes(agent))
  await planRepair(changes, { parts, mode, installed, agents })
  const isShown = (path: string) => !isWithin(path, FRAMEWORK)
  const removed = changes.removals.filter(isShown)
  const amended = changes.paths.filter((path) => isShown(path) && !removed.includes(path))
  return { removed: sortedByBytes(removed), amended: sortedByBytes(amended), kept: [] }
}

/** The sessions hold copies of uncommitted files, and no hook is left to delete them. */
export function removeGuardRecords(project: Project): void {
  const { primary, gitFolder: shared } = project
  const focuses = [shared, ...listOwnGitFolders(shared)].map((gitFolder) =>
    gitStatePath({ primary, gitFolder }, FOCUS_FILE),
  )
  for (const path of [guardSessionsFolder(project), ...focuses]) {
    rmSync(path, { recursive: true, force: true })
  }
}

export function removeEmptyFolders(project: Project, { removed }: Uninstalled): void {
  const folders = new Set([
    ...removed.flatMap(foldersAbove),
    ...RECORD_RULES,
    `${WORKTREES}/`,
    `${SPARSE_WORKTREES}/`,
  ])
  // A link to a folder is the user's, and so is the folder that it leads to.
  const links = foldersAbove(paths.SKILL).filter((folder) => isLink(project, folder))
  const targets = links.map((link) => `${resolveLinksInProject(project.root, link)}/`)
  for (const folder of sortedByBytes(folders).reverse()) {
    const path = join(project.root, folder)
    if (targets.includes(folder) || isLink(project, folder)) continue
    if (existsSync(path) && countEntries(project, folder) === 0) rmdirSync(path)
  }
}

function isLink({ root }: Project, folder: string): boolean {
  return statIfPresent(join(root, withoutSlash(folder)))?.isSymbolicLink() === true
}

function countEntries({ root }: Project, folder: string): number {
  return listIfPresent(join(root, folder)).length
}

function hasUnpublishedRecords(project: Project): boolean {
  return (
    [...listUnpublished(project, 'issues'), ...listUnpublished(project, 'decisions')].length > 0
  )
}

function requireNoTasks(project: Project): void {
  const ids = listOpenTasks(project).map(({ id }) => id)
  if (ids.length === 0) return
  throw new Refusal({
    code: 'tasks_open',
    reason: 'decision',
    detail: `these tasks are still open: ${listed(ids)}`,
    remedy: `End each with concorde task ${readPullRequestSettings(project.primary) ? 'sync' : 'merge'} or concorde task close, then uninstall.`,
  })
}

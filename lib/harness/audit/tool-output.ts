import { constants, type Stats } from 'node:fs'
import { nameOf } from '../../base/files/paths.ts'
import type { PathLevels } from '../../base/ownership/levels.ts'
import { PLACEHOLDER_NAMES } from '../../base/ownership/placeholders.ts'
import { hasToolOutputName, mayBeFixture } from '../../base/ownership/tool-output.ts'
import { mayBeNewFixture, packageFolderOf } from '../../kernel/runtime/fixtures.ts'

/** As much of a path's status as the audit needs. It may hold this for very many. */
export type FileStats = Pick<Stats, 'mode' | 'size'>

/** The worktree or the stage in which new paths are judged. */
export interface AuditedFolder {
  root: string
  levels: PathLevels
  /** The `node_modules` and `.venv` folders that are project files. */
  fixtures: Set<string>
}

/** Whether a new, untracked path is a tool's leaving and not a change. An exact entry makes it one. */
export function isToolOutput(
  path: string,
  stats: FileStats | undefined,
  audited: AuditedFolder,
): boolean {
  // In any folder, since a worker's shell keeps the one that it has changed to.
  const hasSuchName = PLACEHOLDER_NAMES.includes(nameOf(path)) || /(?:^|\/)\.claude\/./.test(path)
  if (stats?.size === 0 && isRegular(stats) && hasSuchName) return true
  if (!hasToolOutputName(path) || isNamedByGrant(path, audited.levels)) return false
  const isInFixture = audited.fixtures.has(packageFolderOf(path) ?? '')
  return !(isFixturePath(path, audited) && (isInFixture || audited.levels.of(path) === 'rw'))
}

/** Whether a file or folder with a name that tools leave behind could be a test's data here. */
export function isFixturePath(path: string, { root, fixtures }: AuditedFolder): boolean {
  if (!mayBeFixture(path)) return false
  const folder = packageFolderOf(path)
  return folder === undefined || fixtures.has(folder) || mayBeNewFixture(root, folder)
}

export function isRegular({ mode }: FileStats): boolean {
  return (mode & constants.S_IFMT) === constants.S_IFREG
}

export function isNamedByGrant(path: string, levels: PathLevels): boolean {
  return levels.exact(path) === 'rw'
}

import { constants, type Stats } from 'node:fs'
import { nameOf } from '../../base/files/paths.ts'
import type { PathLevels } from '../../base/ownership/levels.ts'
import { PLACEHOLDER_NAMES } from '../../base/ownership/placeholders.ts'
import { hasToolOutputName, mayBeFixture } from '../../base/ownership/tool-output.ts'
import { mayBeNewFixture, packageFolderOf } from '../../kernel/runtime/fixtures.ts'

/** Only the fields that the audit needs, because it may hold these for very many files. */
export type FileStats = Pick<Stats, 'mode' | 'size'>

/** The worktree or the stage that is being audited. */
export interface AuditedFolder {
  root: string
  levels: PathLevels
  /** The `node_modules` and `.venv` folders that are project files. */
  fixtures: Set<string>
}

/**
 * Whether a new, untracked path is a by-product of a tool, such as a cache. A path that the grant
 * names exactly never is.
 */
export function isToolOutput(
  path: string,
  stats: FileStats | undefined,
  audited: AuditedFolder,
): boolean {
  // These placeholders can appear in any folder, because a worker's shell stays in the folder that
  // it last changed to.
  const hasSuchName = PLACEHOLDER_NAMES.includes(nameOf(path)) || /(?:^|\/)\.claude\/./.test(path)
  if (stats?.size === 0 && isRegular(stats) && hasSuchName) return true
  if (!hasToolOutputName(path) || isNamedByGrant(path, audited.levels)) return false
  const isInFixture = audited.fixtures.has(packageFolderOf(path) ?? '')
  return !(isFixturePath(path, audited) && (isInFixture || audited.levels.of(path) === 'rw'))
}

/** Whether a path that is named like tool output could be test data here. */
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

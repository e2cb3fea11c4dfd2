import { constants, type Stats } from 'node:fs'
import type { PathLevels } from '../../base/levels.ts'
import { isLitter } from '../../base/litter.ts'
import { nameOf } from '../../base/paths.ts'
import { PLACEHOLDER_NAMES } from '../../base/placeholders.ts'

/** As much of a path's status as the audit needs. It may hold this for very many. */
export type Staged = Pick<Stats, 'mode' | 'size'>

/** Whether a new, untracked path is a tool's leaving and not a change. An exact entry makes it one. */
export function isLeaving(path: string, stats: Staged | undefined, levels: PathLevels): boolean {
  // In any folder, since a worker's shell keeps the one that it has changed to.
  const hasSuchName = PLACEHOLDER_NAMES.includes(nameOf(path)) || /(?:^|\/)\.claude\/./.test(path)
  const isPlaceholder = stats?.size === 0 && isRegular(stats) && hasSuchName
  return isPlaceholder || (isLitter(path) && !isNamedByGrant(path, levels))
}

export function isRegular({ mode }: Staged): boolean {
  return (mode & constants.S_IFMT) === constants.S_IFREG
}

export function isNamedByGrant(path: string, levels: PathLevels): boolean {
  return levels.exact(path) === 'rw'
}

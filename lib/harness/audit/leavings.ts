import type { Stats } from 'node:fs'
import type { Levels } from '../../base/levels.ts'
import { isLitter } from '../../base/litter.ts'
import { nameOf } from '../../base/paths.ts'
import { PLACEHOLDER_NAMES } from '../../base/placeholders.ts'

/** Whether a new, untracked path is a tool's leaving and not a change. An exact entry makes it one. */
export function isLeaving(path: string, stats: Stats | undefined, levels: Levels): boolean {
  // In any folder, since a worker's shell keeps the one that it has changed to.
  const hasSuchName = PLACEHOLDER_NAMES.includes(nameOf(path)) || /(?:^|\/)\.claude\/./.test(path)
  const isPlaceholder = stats?.isFile() && stats.size === 0 && hasSuchName
  return isPlaceholder || (isLitter(path) && !isNamedByGrant(path, levels))
}

export function isNamedByGrant(path: string, levels: Levels): boolean {
  return levels.exact(path) === 'rw'
}

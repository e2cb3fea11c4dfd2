import type { Stats } from 'node:fs'
import type { Levels } from '../../base/levels.ts'
import { isLitter } from '../../base/litter.ts'

/** Claude Code's shell sandbox makes these, empty, as mount points, and cannot always remove them. */
const PLACEHOLDER =
  /(?:^|\/)(?:\.(?:bashrc|bash_profile|profile|zshrc|zprofile|gitconfig|gitmodules|ripgreprc|mcp\.json|idea|vscode)|\.claude\/.+)$/

/** Whether a new, untracked path is a tool's leaving and not a change. An exact entry makes it one. */
export function isLeaving(path: string, stats: Stats | undefined, levels: Levels): boolean {
  const isPlaceholder = stats?.isFile() && stats.size === 0 && PLACEHOLDER.test(path)
  return isPlaceholder || (isLitter(path) && !isNamedByGrant(path, levels))
}

export function isNamedByGrant(path: string, levels: Levels): boolean {
  return levels.exact(path) === 'rw'
}

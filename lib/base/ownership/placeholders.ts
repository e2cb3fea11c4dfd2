/** Claude Code's shell sandbox makes empty files as mount points while a command runs. A kill leaves them. */
import { join } from 'node:path'
import { listIfPresent, statIfPresent } from '../files/files.ts'

/** At the top of the worktree. Any name in `.claude/` may be one too. */
export const PLACEHOLDER_NAMES = [
  ...['.bashrc', '.bash_profile', '.profile', '.zshrc', '.zprofile'],
  ...['.gitconfig', '.gitmodules', '.ripgreprc', '.mcp.json', '.idea', '.vscode'],
]

export function mayBePlaceholder(path: string): boolean {
  return PLACEHOLDER_NAMES.includes(path) || /^\.claude\/[^/]+$/.test(path)
}

/** Whether an untracked path is one of them, and so nobody's work. */
export function isPlaceholder(worktree: string, path: string): boolean {
  if (!mayBePlaceholder(path)) return false
  const stats = statIfPresent(join(worktree, path))
  // It may be gone by now. From inside the sandbox, it is /dev/null.
  return !stats || stats.isCharacterDevice() || (stats.isFile() && stats.size === 0)
}

/** The paths of a worktree that are placeholders, unless Git tracks them. */
export function listPossiblePlaceholders(worktree: string): string[] {
  const inside = listIfPresent(join(worktree, '.claude')).map(({ name }) => `.claude/${name}`)
  return [...PLACEHOLDER_NAMES, ...inside].filter(
    (path) => statIfPresent(join(worktree, path)) && isPlaceholder(worktree, path),
  )
}

/** Writes the command lines that `status` suggests, so that they work when pasted. */
import { relative } from 'node:path'
import { isWithin } from '../../base/files/paths.ts'
import { findProject } from '../../base/project/project.ts'
import { shellCommand } from '../../base/text/text.ts'

/** `words` as a command that runs in the worktree `root`, with a `cd` if the shell is elsewhere. */
export function commandIn(root: string, ...words: string[]): string {
  const command = shellCommand(words)
  return isShellIn(root) ? command : `${shellCommand(['cd', shortenPath(root)])} && ${command}`
}

export function isShellIn(root: string): boolean {
  return findProject('.')?.root === root
}

/** Never uses `..`, which a shell reads differently after a `cd` through a symbolic link. */
export function shortenPath(path: string): string {
  const here = process.cwd()
  return isWithin(path, here) ? relative(here, path) || '.' : path
}

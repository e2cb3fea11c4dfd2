import { join } from 'node:path'
import { findOwnGitFolder } from './git-folders.ts'
import { findPrefix } from './subfolder.ts'

/**
 * The folder that exists while a round is being applied to the worktree at `root`. It is in the Git
 * folder, where `git clean` does not remove it and no commit can put one.
 */
export function applyFolderOf(root: string): string {
  const prefix = findPrefix(root)
  return join(
    findOwnGitFolder(root),
    'concorde',
    `apply${prefix && `-${encodeURIComponent(prefix)}`}`,
  )
}

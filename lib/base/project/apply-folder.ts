import { join } from 'node:path'
import { isFile } from '../files/files.ts'
import { pathIn } from './project.ts'

/**
 * The folder that exists while a round is being applied to the worktree at `root`. It is in the Git
 * folder, where `git clean` does not remove it and no commit can put one.
 */
export function applyFolderOf(root: string): string {
  const marker = join(root, '.git')
  return join(isFile(marker) ? pathIn(marker) : marker, 'concorde/apply')
}

import { join } from 'node:path'
import { findOwnGitFolder } from './git-folders.ts'

/** The file that exists while several Spec files of the worktree at `root` are being replaced. */
export function editJournalOf(root: string): string {
  return join(findOwnGitFolder(root), 'concorde/edit-journal.json')
}

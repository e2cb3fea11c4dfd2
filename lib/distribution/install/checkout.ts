import { Refusal } from '../../base/errors/refusal.ts'
import { widenSparseCheckout } from '../../base/git/sparse-checkout.ts'
import { findOwnGitFolder, isBare } from '../../base/project/git-folders.ts'
import type { Project } from '../../base/project/project.ts'
import { listSpecFolders } from './ignored-paths.ts'

const FOLDERS = ['.claude', '.concorde', 'specs']

/**
 * Call it before reading what is installed. The installer would take a file that a sparse checkout
 * leaves out for a missing one, and write over it.
 */
export async function prepareCheckout({ root, primary, gitFolder }: Project): Promise<void> {
  if (findOwnGitFolder(root) === gitFolder && isBare(gitFolder)) {
    throw new Refusal({
      code: 'not_a_repository',
      detail: `${root} holds a bare repository, and is not one of its worktrees`,
      remedy: 'Run this in the worktree of your main branch. To list them, run: git worktree list',
    })
  }
  if (root !== primary) return
  await widenSparseCheckout(root, FOLDERS)
  // Which folders hold the Specs can be read only now.
  const others = listSpecFolders(root)
    .map((folder) => folder.replace(/\/.*/, ''))
    .filter((folder) => !FOLDERS.includes(folder))
  if (others.length > 0) await widenSparseCheckout(root, [...new Set(others)])
}

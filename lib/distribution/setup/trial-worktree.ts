/**
 * Commands are tried where a task's checks will run: in a fresh worktree, without the files that Git
 * ignores. What passes only thanks to an earlier build in the user's checkout would fail every task.
 */
import { copyFileSync, existsSync, mkdirSync, rmdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { listIfPresent, realPathAhead } from '../../base/files/files.ts'
import { findCommit } from '../../base/git/queries.ts'
import { git } from '../../base/git/run.ts'
import { WORKTREES } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { INSTALLED_PACKAGES } from './files.ts'

/** No task can have this name. It has no leading dot, since some tools skip such a folder. */
const TRIAL = `${WORKTREES}/_setup`

const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Concorde'],
    [`GIT_${role}_EMAIL`, 'setup@concorde.invalid'],
  ]),
)

/** Holds the checkout as it is now, with its uncommitted changes. No branch or index is touched. */
export async function openTrialWorktree(project: Project): Promise<string> {
  const { root, gitFolder } = project
  const path = realPathAhead(join(root, TRIAL))
  const index = join(gitFolder, 'concorde', 'setup-index')
  mkdirSync(dirname(index), { recursive: true })
  for (const stale of [index, `${index}.lock`]) rmSync(stale, { force: true })
  if (existsSync(join(gitFolder, 'index'))) copyFileSync(join(gitFolder, 'index'), index)
  const env = { ...IDENTITY, GIT_INDEX_FILE: index }
  try {
    // Git cannot add an unreadable file or a nested repository without a commit. No task has those either.
    const packages = INSTALLED_PACKAGES.map((name) => `:(exclude,glob)**/${name}/**`)
    await git(root, ['add', '--all', '--ignore-errors', '--', '.', ...packages], {
      env,
      answers: [1],
    })
    const tree = await git(root, ['write-tree'], { env })
    const head = await findCommit(root, 'HEAD')
    const args = ['--no-gpg-sign', '-m', 'Trial of concorde setup', ...(head ? ['-p', head] : [])]
    const commit = await git(root, ['commit-tree', ...args, tree], { env })
    await git(root, ['-c', 'core.hooksPath=/dev/null', 'worktree', 'add', '--detach', path, commit])
    return path
  } finally {
    rmSync(index, { force: true })
  }
}

/** Also one that a killed setup has left. It holds nothing but copies. */
export async function removeTrialWorktree({ root }: Project): Promise<void> {
  const path = realPathAhead(join(root, TRIAL))
  rmSync(path, { recursive: true, force: true })
  // Git refuses if it does not list the worktree. Twice forced, it also takes one that is half made.
  await git(root, ['worktree', 'remove', '--force', '--force', path], { answers: [128] })
  if (existsSync(dirname(path)) && listIfPresent(dirname(path)).length === 0)
    rmdirSync(dirname(path))
}

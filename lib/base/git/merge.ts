import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { findOwnGitFolder } from '../project/git-folders.ts'
import { git } from './call.ts'
import { withHooks } from './hooks.ts'
import { branchRef } from './refs.ts'
import { findCommit } from './revisions.ts'

/** Each flag overrides a setting with which Git would do something else, or overwrite an ignored file. */
const FAST_FORWARD = [
  ...['merge', '--quiet', '--ff-only', '--no-squash', '--commit', '--no-autostash'],
  ...['--no-overwrite-ignore', '--no-verify-signatures'],
]

/**
 * Moves `branch`, which is checked out at `root`, and its files to `commit`. Git refuses rather than
 * overwrite anything uncommitted. Returns a warning if it skips the user's post-merge hook.
 */
export async function fastForward(root: string, branch: string, commit: string): Promise<string[]> {
  const repo = await withHooks(root)
  // Unlike -c, --config-env takes a branch with "=" in its name.
  const noOptions = `--config-env=branch.${branch}.mergeOptions=CONCORDE_MERGE_OPTIONS`
  await git(repo, [noOptions, ...FAST_FORWARD, commit], { env: { CONCORDE_MERGE_OPTIONS: '' } })
  return repo.describeSkipped('post-merge')
}

/** The linked worktree that has `branch` checked out, if there is one. */
export async function findLinkedCheckout(
  root: string,
  branch: string,
): Promise<string | undefined> {
  // The first entry is the main checkout or a bare repository, and Git does not always tell which.
  const [, ...entries] = (await git(root, ['worktree', 'list', '--porcelain'])).split('\n\n')
  const entry = entries.find((lines) => lines.split('\n').includes(`branch ${branchRef(branch)}`))
  return entry && /^worktree (.*)/.exec(entry)?.[1]
}

/** The commit that is being merged, if a merge has begun and is not committed yet. */
export async function findMergeHead(root: string): Promise<string | undefined> {
  // It is a file in the reftable format too. Without it, Git would accept a branch of that name.
  const isMerging = existsSync(join(findOwnGitFolder(root), 'MERGE_HEAD'))
  return isMerging ? findCommit(root, 'MERGE_HEAD') : undefined
}

/** Ends an uncommitted merge, and leaves the index and the files as they are. */
export async function quitMerge(root: string): Promise<void> {
  await git(root, ['merge', '--quit'])
}

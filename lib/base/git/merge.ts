import { git } from './call.ts'
import { branchRef } from './refs.ts'
import { findCommit } from './revisions.ts'

/** Each flag overrides a setting with which Git would do something else, or overwrite an ignored file. */
const FAST_FORWARD = [
  ...['merge', '--quiet', '--ff-only', '--no-squash', '--commit', '--no-autostash'],
  ...['--no-overwrite-ignore', '--no-verify-signatures'],
]

/**
 * Moves `branch`, which is checked out at `root`, and its files to `commit`. Git refuses rather than
 * overwrite anything uncommitted. The user's post-merge hook runs.
 */
export async function fastForward(root: string, branch: string, commit: string): Promise<void> {
  // Unlike -c, --config-env takes a branch with "=" in its name.
  const noOptions = `--config-env=branch.${branch}.mergeOptions=CONCORDE_MERGE_OPTIONS`
  await git(root, [noOptions, ...FAST_FORWARD, commit], { env: { CONCORDE_MERGE_OPTIONS: '' } })
}

/** Moves a branch that is not checked out. Unlike `update-ref`, Git refuses one that is being rebased. */
export async function moveIdleBranch(root: string, branch: string, commit: string): Promise<void> {
  await git(root, ['branch', '--quiet', '--force', '--no-track', '--', branch, commit])
}

/** The worktree that has `branch` checked out, if there is one. */
export async function findCheckoutOf(root: string, branch: string): Promise<string | undefined> {
  const output = await git(root, ['for-each-ref', '--format=%(worktreepath)', branchRef(branch)])
  return output || undefined
}

/** The commit that is being merged, if a merge has begun and is not committed yet. */
export function findMergeHead(root: string): Promise<string | undefined> {
  return findCommit(root, 'MERGE_HEAD')
}

/** Ends an uncommitted merge, and leaves the index and the files as they are. */
export async function quitMerge(root: string): Promise<void> {
  await git(root, ['merge', '--quit'])
}

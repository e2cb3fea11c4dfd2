/** Finds the commit that a name stands for, and the commits that two histories share. */

import { Refusal } from '../errors/refusal.ts'
import { shellCommand } from '../text/text.ts'
import { git, gitLines, type Repo, runGit } from './call.ts'
import { readLooseRef } from './loose-refs.ts'

export async function findCommit(root: Repo, revision: string): Promise<string | undefined> {
  const loose = typeof root === 'string' && readLooseRef(root, revision)
  if (loose) return loose
  if (typeof root === 'string' && readLooseRef(root, 'HEAD') === revision) return revision
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`]
  return (await git(root, args, { answers: [1] })) || undefined
}

export async function requireCommit(root: string, revision: string): Promise<string> {
  const commit = await findCommit(root, revision)
  if (commit) return commit
  throw new Refusal({
    code: 'unknown_revision',
    detail: `"${revision}" names no commit in ${root}`,
    remedy: revision === 'HEAD' ? 'Make a first commit.' : await suggestFetch(root, revision),
  })
}

/** The last commit that `head` shares with any of `others`. Git fails if there is none. */
export async function findLastSharedCommit(root: string, head: string, others: string[]) {
  const commit = readLooseRef(root, head)
  // A task's branch stays at its base until the first delivery.
  if (commit && others.includes(commit)) return commit
  return git(root, ['merge-base', head, ...others])
}

/** The commit where `head` left the history of `revision`. */
export async function requireMergeBase(root: string, revision: string, head = 'HEAD') {
  const commit = readLooseRef(root, head)
  if (commit === revision) return commit
  const names = [revision, head]
  const args = ['merge-base', '--end-of-options', ...names.map((name) => `${name}^{commit}`)]
  const base = await git(root, args, { answers: [1] }).catch(async (error) => {
    // A name that is no commit gets a refusal of its own.
    for (const name of names) await requireCommit(root, name)
    throw error
  })
  if (base) return base
  throw new Refusal({
    code: 'no_merge_base',
    detail: `${head} and "${revision}" have no commit in common`,
    remedy: await suggestFetch(root, revision),
  })
}

/** Whether `commit` is `head` or one of its ancestors. */
export async function isMergedInto(root: string, commit: string, head = 'HEAD'): Promise<boolean> {
  if (commit === head) return true
  const args = ['merge-base', '--is-ancestor', commit, head]
  return (await runGit(root, args, { answers: [1] })).exitCode === 0
}

export async function isShallow(root: string): Promise<boolean> {
  return (await git(root, ['rev-parse', '--is-shallow-repository'])) === 'true'
}

/** CI checks out one commit of one branch, so neither the base nor the history down to it is there. */
async function suggestFetch(root: string, revision: string): Promise<string> {
  const [shallow, remotes] = await Promise.all([isShallow(root), gitLines(root, ['remote'])])
  const remote = remotes.find((name) => revision.startsWith(`${name}/`))
  const branch = remote && [
    remote,
    `+refs/heads/${revision.slice(remote.length + 1)}:refs/remotes/${revision}`,
  ]
  const flags = [...(shallow ? ['--unshallow'] : []), ...(branch || [])]
  if (flags.length === 0) {
    return 'Name a related branch, tag or commit that this repository has, or fetch it first.'
  }
  return `Fetch it with: ${shellCommand(['git', 'fetch', ...flags])}`
}

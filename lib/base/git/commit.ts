/** Makes commits. `git commit` runs the user's hooks, and signs as they have set it to. */
import { ANY_LINE_ENDS, git, literalPathspec, type Repo, rootOf, UTF8_MESSAGE } from './call.ts'
import { linkPackagesForHooks } from './hook-packages.ts'
import { retryAfterFormatting, withHooks } from './hooks.ts'

/** With `commit.verbose`, Git would cut the message at a line that looks like its scissors. */
const COMMIT = ['commit', '--quiet', '--no-verbose', '--file=-']

/**
 * Commits what the index holds, even if that is no change, with exactly this message. Returns a
 * warning if it skips the user's post-commit hook.
 */
export async function commitIndex(repo: Repo, message: string): Promise<string[]> {
  using _packages = await linkPackagesForHooks(rootOf(repo))
  const hooked = await withHooks(repo)
  await git(hooked, [...COMMIT, '--allow-empty', '--cleanup=verbatim'], {
    settings: [UTF8_MESSAGE],
    input: message,
  })
  return hooked.describeSkipped('post-commit')
}

/** Commits tracked files that Concorde wrote, and nothing else that is staged. `amend` replaces the last commit. */
export async function commitOnly(
  root: string,
  paths: string[],
  message: string,
  { amend = false } = {},
) {
  const flags = ['--cleanup=whitespace', ...(amend ? ['--amend'] : []), '--only']
  using _packages = await linkPackagesForHooks(root)
  const repo = await withHooks(root)
  const args = [...COMMIT, ...flags, '--', ...paths.map(literalPathspec)]
  await retryAfterFormatting(root, paths, () =>
    git(repo, args, { settings: [UTF8_MESSAGE, ANY_LINE_ENDS], input: message }),
  )
}

export interface TreeCommit {
  tree: string
  parents?: string[]
  message: string
  /** The author and committer, in place of the user. */
  identity?: { name: string; email: string }
}

/** Makes an unsigned commit that is on no branch, and returns its id. No hook runs. */
export function commitTree(root: string, { tree, parents = [], message, identity }: TreeCommit) {
  const env = identity && {
    GIT_AUTHOR_NAME: identity.name,
    GIT_AUTHOR_EMAIL: identity.email,
    GIT_COMMITTER_NAME: identity.name,
    GIT_COMMITTER_EMAIL: identity.email,
  }
  const flags = ['--no-gpg-sign', '-m', message, ...parents.flatMap((parent) => ['-p', parent])]
  return git(root, ['commit-tree', ...flags, tree], { settings: [UTF8_MESSAGE], env })
}

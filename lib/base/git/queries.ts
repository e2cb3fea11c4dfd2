import { Refusal } from '../errors/refusal.ts'
import { shellCommand } from '../text/text.ts'
import { git, gitList, runGit } from './run.ts'

export const LINK_MODE = '120000'
export const SUBMODULE_MODE = '160000'

/** The untracked paths that Git ignores. A folder ends in `/` and stands for all that it holds. */
export async function ignoredEntries(root: string): Promise<Set<string>> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']
  return new Set(await gitList(root, args))
}

/** The untracked files that Git does not ignore. A nested repository ends in `/`. */
export function untrackedFiles(root: string): Promise<string[]> {
  return gitList(root, ['ls-files', '-z', '--others', '--exclude-standard'])
}

/** The mode of each path in the index. */
export async function trackedModes(root: string): Promise<Map<string, string>> {
  const lines = await gitList(root, ['ls-files', '-z', '--stage'])
  return new Map(lines.map((line) => [line.slice(line.indexOf('\t') + 1), line.slice(0, 6)]))
}

/** Those of `paths` that the ignore rules match, whether or not they exist. */
export async function matchingIgnoreRules(
  root: string,
  paths: string[],
  env?: Record<string, string>,
): Promise<Set<string>> {
  if (paths.length === 0) return new Set()
  // Without "./", Git would read a leading colon as pathspec magic.
  const input = paths.map((path) => `./${path}\0`).join('')
  const args = ['check-ignore', '-z', '--no-index', '--stdin']
  const matches = await gitList(root, args, { input, env, answers: [1] })
  return new Set(matches.map((path) => path.slice('./'.length)))
}

export async function findCommit(root: string, revision: string): Promise<string | undefined> {
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`]
  return (await git(root, args, { answers: [1] })) || undefined
}

export async function requireCommit(root: string, revision: string): Promise<string> {
  const commit = await findCommit(root, revision)
  if (commit) return commit
  throw new Refusal({
    code: 'unknown_revision',
    detail: `"${revision}" names no commit in ${root}`,
    remedy: revision === 'HEAD' ? 'Make a first commit.' : await howToFetch(root, revision),
  })
}

/** The commit where `head` left the history of `revision`. */
export async function mergeBase(root: string, revision: string, head = 'HEAD'): Promise<string> {
  const commits = await Promise.all([requireCommit(root, revision), requireCommit(root, head)])
  const base = await git(root, ['merge-base', ...commits], { answers: [1] })
  if (base) return base
  throw new Refusal({
    code: 'no_merge_base',
    detail: `${head} and "${revision}" have no commit in common`,
    remedy: await howToFetch(root, revision),
  })
}

/** CI checks out one commit of one branch, so neither the base nor the history down to it is there. */
async function howToFetch(root: string, revision: string): Promise<string> {
  const [shallow, remotes] = await Promise.all([
    git(root, ['rev-parse', '--is-shallow-repository']),
    git(root, ['remote']),
  ])
  const remote = remotes.split('\n').find((name) => name && revision.startsWith(`${name}/`))
  const branch = remote && [
    remote,
    `+refs/heads/${revision.slice(remote.length + 1)}:refs/remotes/${revision}`,
  ]
  const flags = [...(shallow === 'true' ? ['--unshallow'] : []), ...(branch || [])]
  if (flags.length === 0) {
    return 'Name a related branch, tag or commit that this repository has, or fetch it first.'
  }
  return `Fetch it with: ${shellCommand(['git', 'fetch', ...flags])}`
}

/** The content of each named blob (an object id, or `commit:path`), by one call to Git. */
export async function readBlobs(
  root: string,
  names: string[],
  env?: Record<string, string>,
): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return []
  const { stdout } = await runGit(root, ['cat-file', '--batch'], {
    input: `${names.join('\n')}\n`,
    env,
  })
  let offset = 0
  return names.map(() => {
    const start = stdout.indexOf('\n', offset) + 1
    const header = /^\w+ (\w+) (\d+)\n$/.exec(stdout.toString('utf8', offset, start))
    offset = header ? start + Number(header[2]) + 1 : start
    return header?.[1] === 'blob' ? stdout.subarray(start, offset - 1) : undefined
  })
}

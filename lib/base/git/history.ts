/** Searches the commits that one history has and others lack. */
import { git, gitLines, gitList, literalPathspec, relativeFlag } from './call.ts'
import { type CommitSummary, LOG, listCommits } from './log.ts'

/** The commits of `heads` that none of `others` contains, newest first. */
export function listCommitsNotIn(root: string, heads: string[], others: string[]) {
  return listCommits(root, [...heads, '--not', ...others])
}

/** The commits of `heads` that no fetched branch of `remotes` contains, newest first. */
export function listCommitsNotOnRemotes(root: string, heads: string[], remotes: string[]) {
  return listCommitsNotIn(
    root,
    heads,
    remotes.map((remote) => `--remotes=${remote}`),
  )
}

/** The commits from `base` to `head` that changed `path`, without merges. */
export function listCommitsOfPath(root: string, base: string, head: string, path: string) {
  return listCommits(root, ['--no-merges', `${base}..${head}`], [literalPathspec(path)])
}

/** The oldest commit on the first-parent history of `head` that contains `commit`, which `head` must contain. */
export async function findFirstToContain(root: string, commit: string, head: string) {
  const range = `${commit}..${head}`
  const [descendants, line] = await Promise.all([
    gitLines(root, ['rev-list', '--ancestry-path', range, '--']),
    listCommits(root, ['--first-parent', range]),
  ])
  const containing = new Set(descendants)
  const oldest: CommitSummary | undefined = line.findLast((each) => containing.has(each.commit))
  return !oldest || oldest.parents[0] === commit ? commit : oldest.commit
}

/** The oldest commit on the first-parent history from `base` to `head` that put `text` into a file in `folder`. */
export async function findCommitAdding(
  root: string,
  [base, head]: [string, string],
  text: string,
  folder: string,
): Promise<string | undefined> {
  const search = ['--first-parent', '--no-patch', '--no-follow', '--no-textconv', `-S${text}`]
  const args = [...LOG, ...search, '--format=%H', `${base}..${head}`, '--', literalPathspec(folder)]
  return (await gitList(root, args)).at(-1)
}

/** The paths that each commit on the first-parent history from `base` to `head` changed, oldest first. */
export async function readPathsByCommit(root: string, base: string, head: string) {
  const range = ['--first-parent', '--reverse', '--parents', `${base}..${head}`, '--']
  const lines = await gitLines(root, ['rev-list', ...range])
  const commits = new Map(lines.map((line) => [line.split(' ')[0] as string, [] as string[]]))
  const input = lines.map((line) => `${line.split(' ', 2).join(' ')}\n`).join('')
  const flags = ['--stdin', '-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none']
  let paths: string[] = []
  // Git prints a commit's id, and then its paths.
  for (const field of (
    await git(root, ['diff-tree', ...flags, relativeFlag(root)], { input })
  ).split('\0')) {
    const next = commits.get(field)
    if (next) paths = next
    else if (field) paths.push(field)
  }
  return commits
}

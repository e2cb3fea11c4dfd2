/** Reads commits. `git rev-list` ignores the `log.*` settings, so it is used wherever it can answer. */
import {
  git,
  gitLines,
  gitList,
  literalPathspec,
  prefixOf,
  type Repo,
  relativeFlag,
} from './call.ts'

export interface CommitSummary {
  commit: string
  parents: string[]
  tree: string
  subject: string
  /** With the subject. */
  message: string
}

export interface LoggedCommit {
  shortId: string
  /** The day on which it was authored, as YYYY-MM-DD. */
  date: string
  message: string
  /** `status` is Git's letter, such as A for an added file. */
  files: { status: string; path: string }[]
}

/** Each flag overrides a setting with which `git log` would change its text, or run a program. */
export const LOG = [
  'log',
  '-z',
  '--no-show-signature',
  '--no-notes',
  '--no-color',
  '--encoding=UTF-8',
]

/** The revision must exist. */
export async function readCommit(root: string, revision: string): Promise<CommitSummary> {
  return (await listCommits(root, ['-1', revision]))[0] as CommitSummary
}

/** The commits on the first-parent history from `base` to `head`, oldest first. */
export async function listCommitsSince(root: string, base: string, head: string) {
  if (base === head) return []
  return listCommits(root, ['--first-parent', '--reverse', `${base}..${head}`])
}

/** Every commit of `head` that `base` lacks, each before its parents. */
export function listAllCommitsSince(root: string, base: string, head: string) {
  return listCommits(root, ['--topo-order', `${base}..${head}`])
}

/** The commits of `head` that none of `others` contains, without merges. */
export function listOwnCommitIds(root: string, head: string, others: string[]): Promise<string[]> {
  return gitLines(root, ['rev-list', '--no-merges', head, '--not', ...others, '--'])
}

/** The commits that `ref` has been at, newest first. Empty without a reflog. */
export function listReflogCommits(root: string, ref: string) {
  return listCommits(root, ['--walk-reflogs', '--ignore-missing', ref])
}

/** The commits that were made on `ref` in this clone, and not merged or fetched into it. Empty without a reflog. */
export function listCommitsMadeOn(root: string, ref: string) {
  const actions = ['commit', 'cherry-pick', 'revert', 'am:'].map((each) => `--grep-reflog=^${each}`)
  return listCommits(root, [
    '--walk-reflogs',
    '--basic-regexp',
    ...actions,
    '--ignore-missing',
    ref,
  ])
}

/** The last `most` moves of `ref`, newest first, each with Git's word on what moved it. */
export async function readReflog(root: string, ref: string, most: number) {
  const flags = ['--walk-reflogs', `--max-count=${most}`, '--format=%H %gs', '--ignore-missing']
  const lines = await gitList(root, [...LOG, ...flags, ref, '--'])
  return lines.map((line) => {
    const space = line.indexOf(' ')
    return { commit: line.slice(0, space), action: line.slice(space + 1) }
  })
}

/** The ids of the last `most` commits on the first-parent history of `head`, newest first. */
export function listRecentCommitIds(root: string, head: string, most: number): Promise<string[]> {
  return gitLines(root, ['rev-list', '--first-parent', `--max-count=${most}`, head, '--'])
}

/** The last merge on the first-parent history from `base` to `head` whose message has this line. */
export async function findMergeWithLine(root: string, base: string, head: string, line: string) {
  const search = ['-1', '--first-parent', '--merges', ...withLine(line)]
  return (await listCommits(root, [...search, `${base}..${head}`], ownFiles(root))).at(0)
}

/** The last commit in all of HEAD's history whose message has this line. */
export async function findCommitWithLine(root: string, line: string) {
  return (await listCommits(root, ['-1', ...withLine(line), 'HEAD'], ownFiles(root))).at(0)
}

/** The last commit of HEAD's history that changed any of `paths`. Empty if there is none. */
export function findLastCommitOf(root: string, paths: string[]): Promise<string> {
  return git(root, ['rev-list', '-1', 'HEAD', '--', ...paths.map(literalPathspec)])
}

/** `commit` in full, if no branch, tag or remote branch contains it. */
export async function findCommitOnNoBranch(root: string, commit: string) {
  const others = ['--branches', '--tags', '--remotes']
  const args = ['rev-list', '-1', '--ignore-missing', commit, '--not', ...others, '--']
  return (await git(root, args)) || undefined
}

/** The newest commit of HEAD or a branch that no remote branch contains. */
export async function findUnpushedCommit(root: string): Promise<string | undefined> {
  const args = ['rev-list', '-1', 'HEAD', '--branches', '--not', '--remotes', '--']
  return (await git(root, args)) || undefined
}

/** Every commit of a ref, a stash or a reflog that no remote branch contains. */
export function listCommitsOnNoRemote(root: string): Promise<string[]> {
  return gitLines(root, ['rev-list', '--all', '--reflog', '--not', '--remotes', '--'])
}

/** The blobs that the commits of any branch or tag have added or changed since `time`. */
export async function listBlobsCommittedSince(root: string, time: Date): Promise<Set<string>> {
  const since = `--max-age=${Math.floor(time.getTime() / 1000)}`
  const commits = await git(root, ['rev-list', since, '--branches', '--tags', '--remotes', '--'])
  const args = ['diff-tree', '--stdin', '-r', '--root', '--no-renames', '--no-commit-id']
  const changes = await gitLines(root, args, { input: `${commits}\n` })
  return new Set(changes.flatMap((line) => line.split(' ')[3] ?? []))
}

/** The reason that was given for each change of `ref`, which must exist. */
export function readReflogMessages(root: Repo, ref: string): Promise<string[]> {
  return gitList(root, [...LOG, '--walk-reflogs', '--format=%gs', ref, '--'])
}

/** The last `most` commits of HEAD that are not merges, newest first, with the files that each changed. */
export async function readRecentLog(root: string, most: number): Promise<LoggedCommit[]> {
  const files = ['--name-status', '--no-renames', relativeFlag(root), '--ignore-submodules=none']
  const commitFlags = ['--no-merges', `--max-count=${most}`, '--format=commit %h %as%x00%B']
  const fields = await gitList(
    root,
    [...LOG, ...files, '-O/dev/null', ...commitFlags, 'HEAD', '--'],
    {
      settings: ['log.showRoot=true', 'core.abbrev=auto'],
      // In a partial clone, Git would otherwise fetch what it lacks.
      env: { GIT_NO_LAZY_FETCH: '1' },
    },
  )
  const commits: LoggedCommit[] = []
  // The fields come in pairs: a heading and a message, then a status and a path for each file.
  for (let index = 0; index < fields.length; index += 2) {
    const [word = '', shortId = '', date = ''] = (fields[index] ?? '').trim().split(' ')
    const text = fields[index + 1] ?? ''
    if (word === 'commit') commits.push({ shortId, date, message: text, files: [] })
    else commits.at(-1)?.files.push({ status: word, path: text })
  }
  return commits
}

/** Another project of the repository may have a task of the same name. */
function ownFiles(root: string): string[] {
  return prefixOf(root) ? ['.'] : []
}

function withLine(line: string): string[] {
  return ['--basic-regexp', `--grep=^${line.replace(/[.*[^$\\]/g, '\\$&')}$`]
}

/** For the operations of this folder. `selection` is arguments of `git rev-list`. */
export async function listCommits(root: string, selection: string[], pathspecs: string[] = []) {
  const format = [
    '--no-commit-header',
    '--encoding=UTF-8',
    '--format=%H%x00%P%x00%T%x00%s%x00%B%x00',
  ]
  return parseSummaries(
    await gitList(root, ['rev-list', ...format, ...selection, '--', ...pathspecs]),
  )
}

/** Reads five fields for each commit: its id, parents, tree, subject and message. */
export function parseSummaries(fields: string[]): CommitSummary[] {
  return Array.from({ length: fields.length / 5 }, (_, index) => {
    const [id = '', parents = '', tree = '', subject = '', message = ''] = fields.slice(
      index * 5,
      index * 5 + 5,
    )
    // Git puts a line end between two commits.
    return {
      commit: id.trim(),
      parents: parents.split(' ').filter(Boolean),
      tree,
      subject,
      message,
    }
  })
}

/** Which paths differ between two commits, the index and the worktree. A move is a deletion and an addition. */

import { withoutSlash } from '../files/paths.ts'
import { toProjectPath } from '../project/subfolder.ts'
import { gitList, prefixOf, type Repo, relativeFlag } from './call.ts'
import { listUntrackedFiles } from './list-files.ts'
import { isObjectId } from './loose-refs.ts'

export interface GitChange {
  path: string
  change: 'added' | 'deleted' | 'modified'
  /** Git's mode of what is at the path now. Absent for a path that Git does not track. */
  mode?: string
}

export interface TrackedChange extends GitChange {
  mode: string
  /** The id of what is at the path now. All zeros if it is deleted, or is only on disk. */
  object: string
}

/** Both are null for a binary file. */
export interface LineCounts {
  added: number | null
  deleted: number | null
}

const CHANGE_OF_STATUS: Record<string, GitChange['change']> = { A: 'added', D: 'deleted' }

/** Even plumbing leaves a submodule out if `submodule.NAME.ignore` says so. */
const EVERY_PATH = ['-z', '--no-renames', '--ignore-submodules=none']

/**
 * Plumbing reports a file that was only touched as changed, so the worktree needs `git diff`. Each
 * flag overrides a setting with which that would leave a change out, count it differently or fail.
 */
const WORKTREE_DIFF = [
  ...['-c', 'diff.autoRefreshIndex=true', 'diff', ...EVERY_PATH, '--no-color'],
  ...['--no-ext-diff', '--no-textconv', '--no-abbrev', '--diff-algorithm=myers', '-O/dev/null'],
]

const TREE_DIFF = ['diff-tree', '-r', ...EVERY_PATH]

/** How `to` differs from `from`. Each is a commit or a tree. */
export async function diffTrees(root: string, from: string, to: string) {
  const isLasting = isObjectId(from) && isObjectId(to)
  return parseChanges(
    await gitList(root, [...TREE_DIFF, relativeFlag(root), from, to, '--'], { isLasting }),
  )
}

/** How a commit differs from its only parent, outside the project too. Empty for a merge, and for the first commit. */
export async function diffWithParent(root: string, commit: string) {
  return parseChanges(
    await gitList(root, [...TREE_DIFF, '--no-commit-id', commit, '--']),
    prefixOf(root),
  )
}

/** How a commit of the index would differ from `commit`, outside the project too. */
export async function diffIndex(repo: Repo, commit: string) {
  const flags = ['--cached', '--ita-invisible-in-index', ...EVERY_PATH]
  return parseChanges(await gitList(repo, ['diff-index', ...flags, commit, '--']), prefixOf(repo))
}

/** How the tracked files on disk differ from `commit`, or from the index if there is no `commit`. */
export async function diffTrackedFiles(
  repo: Repo,
  {
    commit,
    ignoreNewFilesInSubmodules,
  }: { commit?: string; ignoreNewFilesInSubmodules?: boolean } = {},
) {
  const flags = ['--raw', ...(ignoreNewFilesInSubmodules ? ['--ignore-submodules=untracked'] : [])]
  return parseChanges(
    await gitList(repo, [
      ...WORKTREE_DIFF,
      relativeFlag(repo),
      ...flags,
      ...(commit ? [commit] : []),
      '--',
    ]),
  )
}

/** How the worktree differs from `commit`: committed, staged, unstaged and untracked alike, in no order. */
export async function diffWorktree(root: string, commit: string): Promise<GitChange[]> {
  const [tracked, untracked] = await Promise.all([
    diffTrackedFiles(root, { commit }),
    listUntrackedFiles(root),
  ])
  const added = untracked.map((path): GitChange => ({ path: withoutSlash(path), change: 'added' }))
  return [...new Map([...added, ...tracked].map((change) => [change.path, change])).values()]
}

/** The changed lines of each path from `base` to `head`, or to the tracked files on disk without a `head`. */
export async function countChangedLines(root: string, base: string, head?: string) {
  const args = head
    ? [...TREE_DIFF, relativeFlag(root), '--numstat', base, head]
    : [...WORKTREE_DIFF, relativeFlag(root), '--numstat', base]
  return parseLineCounts(await gitList(root, [...args, '--']))
}

/** Reads the output of `--numstat -z`. */
export function parseLineCounts(lines: string[]): Map<string, LineCounts> {
  const toCount = (field?: string) => (field === '-' ? null : Number(field))
  return new Map(
    lines.map((line) => {
      const [added, deleted, ...path] = line.split('\t')
      return [path.join('\t'), { added: toCount(added), deleted: toCount(deleted) }]
    }),
  )
}

export function parseChanges(fields: string[], prefix = ''): TrackedChange[] {
  const changes: TrackedChange[] = []
  for (let index = 0; index < fields.length; index += 2) {
    const [, mode = '', , object = '', status = ''] = (fields[index] ?? '').split(' ')
    const change = CHANGE_OF_STATUS[status] ?? 'modified'
    changes.push({ path: toProjectPath(prefix, fields[index + 1] ?? ''), change, mode, object })
  }
  return changes
}

/** The tracked paths whose size, times or inode are not as the index has them. Their content may be the same. */
export function listPathsWithOtherStamps(root: string): Promise<string[]> {
  const settings = ['core.trustctime=true', 'core.checkStat=default', 'core.fsmonitor=false']
  const flags = ['-z', '--name-only', '--relative', '--no-renames', '--ignore-submodules=all']
  return gitList(root, ['diff-files', ...flags, '-O/dev/null'], { settings })
}

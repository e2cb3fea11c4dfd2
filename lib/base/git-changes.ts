import { gitList } from './git.ts'
import { untrackedFiles } from './git-queries.ts'
import { withoutSlash } from './paths.ts'

export interface GitChange {
  path: string
  change: 'added' | 'deleted' | 'modified'
  /** Git's mode of what is at the path now. Absent for a path that Git does not track. */
  mode?: string
}

const CHANGE_OF_STATUS: Record<string, GitChange['change']> = { A: 'added', D: 'deleted' }

/** Each of these overrides a setting with which Git would leave a change out or reword it. */
const DIFF = [
  ...['-c', 'diff.autoRefreshIndex=true', 'diff', '--raw', '-z'],
  ...['--no-renames', '--no-relative', '--ignore-submodules=none'],
]

/**
 * How the worktree differs from `commit`: committed, staged, unstaged and untracked alike, in no
 * order. A move is a deletion and an addition.
 */
export async function worktreeChanges(root: string, commit: string): Promise<GitChange[]> {
  const [fields, untracked] = await Promise.all([
    gitList(root, [...DIFF, commit, '--']),
    untrackedFiles(root),
  ])
  const changes = new Map<string, GitChange>()
  for (const path of untracked.map(withoutSlash)) changes.set(path, { path, change: 'added' })
  for (let index = 0; index < fields.length; index += 2) {
    const [, mode = '', , , status = ''] = (fields[index] ?? '').split(' ')
    const path = fields[index + 1] ?? ''
    changes.set(path, { path, change: CHANGE_OF_STATUS[status] ?? 'modified', mode })
  }
  return [...changes.values()]
}

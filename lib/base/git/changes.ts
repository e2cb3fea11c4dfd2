import { resolve } from 'node:path'
import { withoutSlash } from '../files/paths.ts'
import { untrackedFiles } from './queries.ts'
import { gitList } from './run.ts'

export interface GitChange {
  path: string
  change: 'added' | 'deleted' | 'modified'
  /** Git's mode of what is at the path now. Absent for a path that Git does not track. */
  mode?: string
}

const CHANGE_OF_STATUS: Record<string, GitChange['change']> = { A: 'added', D: 'deleted' }

/** Each of these overrides a setting with which Git would leave a change out or reword it. */
export const DIFF = [
  ...['-c', 'diff.autoRefreshIndex=true', 'diff', '-z'],
  ...['--no-renames', '--no-relative', '--ignore-submodules=none'],
]

/**
 * How the worktree differs from `commit`: committed, staged, unstaged and untracked alike, in no
 * order. A move is a deletion and an addition.
 */
export async function worktreeChanges(root: string, commit: string): Promise<GitChange[]> {
  const [fields, untracked] = await Promise.all([
    gitList(root, [...DIFF, '--raw', commit, '--']),
    untrackedFiles(root),
  ])
  const added = untracked.map((path): GitChange => ({ path: withoutSlash(path), change: 'added' }))
  const all = [...added, ...changesIn(fields)]
  return [...new Map(all.map((change) => [change.path, change])).values()]
}

/** How the commit `head` differs from `commit`. Without a head, how the index does. */
export async function recordedChanges(root: string, commit: string, head?: string) {
  const sides = head ? [commit, head] : ['--cached', commit]
  // A hook's index is another one during `git commit --all`, or a commit of named paths.
  const env = head ? {} : stagingIndex()
  return changesIn(await gitList(root, [...DIFF, '--raw', ...sides, '--'], { env }))
}

/** The variable that points Git at the index which is about to be committed, if a hook was given one. */
export function stagingIndex(): Record<string, string> {
  const file = process.env.GIT_INDEX_FILE
  return file ? { GIT_INDEX_FILE: resolve(file) } : {}
}

function changesIn(fields: string[]): GitChange[] {
  const changes: GitChange[] = []
  for (let index = 0; index < fields.length; index += 2) {
    const [, mode = '', , , status = ''] = (fields[index] ?? '').split(' ')
    changes.push({
      path: fields[index + 1] ?? '',
      change: CHANGE_OF_STATUS[status] ?? 'modified',
      mode,
    })
  }
  return changes
}

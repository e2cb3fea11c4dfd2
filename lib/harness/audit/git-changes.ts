import { lstatSync, type Stats } from 'node:fs'
import type { ChangeKind } from '#schemas/audit'
import { gitList } from '../../base/git.ts'
import { LINK_MODE, SUBMODULE_MODE, untrackedFiles } from '../../base/git-queries.ts'
import type { Levels } from '../../base/levels.ts'
import { compareBytes, withoutSlash } from '../../base/paths.ts'
import { isMisnamed, MISNAMED } from '../view/items.ts'
import type { Change } from './judge.ts'
import { isLeaving } from './leavings.ts'

const KIND_OF_STATUS: Record<string, ChangeKind> = { A: 'added', D: 'deleted' }
const ODDITY_OF_MODE: Record<string, string> = {
  [LINK_MODE]: 'a symbolic link',
  [SUBMODULE_MODE]: 'another repository',
}

/** Each of these overrides a setting with which Git would leave a change out or reword it. */
const DIFF = [
  ...['-c', 'diff.autoRefreshIndex=true', 'diff', '--raw', '-z'],
  ...['--no-renames', '--no-relative', '--ignore-submodules=none'],
]

/** How the worktree differs from `commit`: committed, staged, unstaged and untracked alike. */
export async function changesSince(
  root: string,
  commit: string,
  levels: Levels,
): Promise<Change[]> {
  const [fields, untracked] = await Promise.all([
    gitList(root, [...DIFF, commit, '--']),
    untrackedFiles(root),
  ])
  const changes = new Map<string, Change>()
  for (let index = 0; index < fields.length; index += 2) {
    const [, mode = '', , , status = ''] = (fields[index] ?? '').split(' ')
    const path = fields[index + 1] ?? ''
    changes.set(path, {
      path,
      change: KIND_OF_STATUS[status] ?? 'modified',
      oddity: ODDITY_OF_MODE[mode],
    })
  }
  for (const path of untracked.map(withoutSlash)) {
    const file = `${root}/${path}`
    const stats = isMisnamed(file) ? undefined : lstatSync(file)
    if (changes.has(path) || isLeaving(path, stats, levels)) continue
    changes.set(path, { path, change: 'added', oddity: oddityOfUntracked(stats) })
  }
  return [...changes.values()].sort((left, right) => compareBytes(left.path, right.path))
}

function oddityOfUntracked(stats: Stats | undefined): string | undefined {
  if (!stats) return MISNAMED
  if (stats.isSymbolicLink()) return ODDITY_OF_MODE[LINK_MODE]
  return stats.isDirectory() ? ODDITY_OF_MODE[SUBMODULE_MODE] : undefined
}

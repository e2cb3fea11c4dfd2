import { lstatSync, type Stats } from 'node:fs'
import { worktreeChanges } from '../../base/git-changes.ts'
import { LINK_MODE, SUBMODULE_MODE } from '../../base/git-queries.ts'
import type { Levels } from '../../base/levels.ts'
import { compareBytes } from '../../base/paths.ts'
import { isMisnamed, MISNAMED } from '../view/items.ts'
import type { Change } from './judge.ts'
import { isLeaving } from './leavings.ts'

const ODDITY_OF_MODE: Record<string, string> = {
  [LINK_MODE]: 'a symbolic link',
  [SUBMODULE_MODE]: 'another repository',
}

/** How the worktree differs from `commit`, without untracked leavings. */
export async function changesSince(
  root: string,
  commit: string,
  levels: Levels,
): Promise<Change[]> {
  const changes = (await worktreeChanges(root, commit)).flatMap(({ path, change, mode }) => {
    if (mode !== undefined) return { path, change, oddity: ODDITY_OF_MODE[mode] }
    const file = `${root}/${path}`
    const stats = isMisnamed(file) ? undefined : lstatSync(file)
    return isLeaving(path, stats, levels) ? [] : { path, change, oddity: oddityOfUntracked(stats) }
  })
  return changes.sort((left, right) => compareBytes(left.path, right.path))
}

function oddityOfUntracked(stats: Stats | undefined): string | undefined {
  if (!stats) return MISNAMED
  if (stats.isSymbolicLink()) return ODDITY_OF_MODE[LINK_MODE]
  return stats.isDirectory() ? ODDITY_OF_MODE[SUBMODULE_MODE] : undefined
}

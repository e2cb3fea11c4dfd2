import { lstatSync, type Stats } from 'node:fs'
import { readIfPresent } from '../../base/files/files.ts'
import { compareBytes } from '../../base/files/paths.ts'
import { diffIndex, diffTrees, diffWorktree, type GitChange } from '../../base/git/diff.ts'
import { LINK_MODE, readBlobs, SUBMODULE_MODE } from '../../base/git/objects.ts'
import { withHookIndex } from '../../base/git/staging.ts'
import type { PathLevels } from '../../base/ownership/levels.ts'
import { packageFolderOf, trackedFixtures } from '../../kernel/runtime/fixtures.ts'
import { isMisnamed, MISNAMED } from '../view/items.ts'
import type { Change } from './judge.ts'
import { isLeaving } from './leavings.ts'

const ODDITY_OF_MODE: Record<string, string> = {
  [LINK_MODE]: 'a symbolic link',
  [SUBMODULE_MODE]: 'another repository',
}

/** What is judged: a worktree, an index or a commit, against a base. */
export interface Side {
  changes: GitChange[]
  read(path: string): Promise<Buffer | undefined>
}

export async function sideOf(
  root: string,
  base: string,
  which: { head?: string; staged: boolean },
): Promise<Side> {
  const { head, staged } = which
  if (!head && !staged) {
    const read = async (path: string) => readIfPresent(`${root}/${path}`)
    return { changes: await diffWorktree(root, base), read }
  }
  const read = async (path: string) =>
    (await readBlobs(withHookIndex(root), [`${head ?? ':0'}:${path}`]))[0]
  const changes = head ? diffTrees(root, base, head) : diffIndex(withHookIndex(root), base)
  return { changes: await changes, read }
}

/** The changes in byte order, without untracked leavings. */
export async function judgeable(
  root: string,
  { changes }: Side,
  levels: PathLevels,
): Promise<Change[]> {
  const hasPackages = changes.some(({ path, mode }) => !mode && packageFolderOf(path))
  const fixtures = hasPackages ? await trackedFixtures(root) : new Set<string>()
  return changes
    .flatMap(({ path, change, mode }) => {
      if (mode !== undefined) return { path, change, oddity: ODDITY_OF_MODE[mode] }
      const file = `${root}/${path}`
      const stats = isMisnamed(file) ? undefined : lstatSync(file)
      return isLeaving(path, stats, { root, levels, fixtures })
        ? []
        : { path, change, oddity: oddityOfUntracked(stats) }
    })
    .sort((left, right) => compareBytes(left.path, right.path))
}

function oddityOfUntracked(stats: Stats | undefined): string | undefined {
  if (!stats) return MISNAMED
  if (stats.isSymbolicLink()) return ODDITY_OF_MODE[LINK_MODE]
  return stats.isDirectory() ? ODDITY_OF_MODE[SUBMODULE_MODE] : undefined
}

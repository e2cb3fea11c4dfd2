import { lstatSync, type Stats } from 'node:fs'
import { readIfPresent } from '../../base/files/files.ts'
import { compareBytes } from '../../base/files/paths.ts'
import { diffIndex, diffTrees, diffWorktree, type GitChange } from '../../base/git/diff.ts'
import { LINK_MODE, readBlobs, SUBMODULE_MODE } from '../../base/git/objects.ts'
import { withHookIndex } from '../../base/git/staging.ts'
import type { PathLevels } from '../../base/ownership/levels.ts'
import { isOutsideProject } from '../../base/project/subfolder.ts'
import { listTrackedFixtures, packageFolderOf } from '../../kernel/runtime/fixtures.ts'
import { hasNonUtf8Name, NON_UTF8_NAME } from '../view/items.ts'
import { isToolOutput } from './tool-output.ts'
import type { Change } from './violations.ts'

const SPECIAL_KIND_OF_MODE: Record<string, string> = {
  [LINK_MODE]: 'a symbolic link',
  [SUBMODULE_MODE]: 'another repository',
}

/** The changes from a base commit to the worktree, the index or another commit. */
export interface ChangeSet {
  changes: GitChange[]
  read(path: string): Promise<Buffer | undefined>
}

export async function readChangeSet(
  root: string,
  base: string,
  which: { head?: string; staged: boolean },
): Promise<ChangeSet> {
  const { head, staged } = which
  if (!head && !staged) {
    const read = async (path: string) => readIfPresent(`${root}/${path}`)
    return { changes: await diffWorktree(root, base), read }
  }
  const read = async (path: string) =>
    (await readBlobs(withHookIndex(root), [`${head ?? ':0'}:${path}`]))[0]
  const changes = head
    ? diffTrees(root, base, head)
    : diffIndex(withHookIndex(root), base).then((all) =>
        all.filter(({ path }) => !isOutsideProject(path)),
      )
  return { changes: await changes, read }
}

/** Sorts the changes by path, and leaves out untracked tool output. */
export async function listChangesToAudit(
  root: string,
  { changes }: ChangeSet,
  levels: PathLevels,
): Promise<Change[]> {
  const hasPackages = changes.some(({ path, mode }) => !mode && packageFolderOf(path))
  const fixtures = hasPackages ? await listTrackedFixtures(root) : new Set<string>()
  return changes
    .flatMap(({ path, change, mode }): Change | [] => {
      if (mode !== undefined) return { path, change, specialKind: SPECIAL_KIND_OF_MODE[mode] }
      const file = `${root}/${path}`
      const stats = hasNonUtf8Name(file) ? undefined : lstatSync(file)
      return isToolOutput(path, stats, { root, levels, fixtures })
        ? []
        : { path, change, specialKind: specialKindOfUntracked(stats) }
    })
    .sort((left, right) => compareBytes(left.path, right.path))
}

function specialKindOfUntracked(stats: Stats | undefined): string | undefined {
  if (!stats) return NON_UTF8_NAME
  if (stats.isSymbolicLink()) return SPECIAL_KIND_OF_MODE[LINK_MODE]
  return stats.isDirectory() ? SPECIAL_KIND_OF_MODE[SUBMODULE_MODE] : undefined
}

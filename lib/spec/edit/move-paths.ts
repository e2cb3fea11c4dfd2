import { isDirectoryEntry, sortedByBytes } from '../../base/paths.ts'
import { bindableFiles, entriesBinding } from '../init/entries.ts'
import type { SpecModule } from '../load/model.ts'
import type { Tree } from '../load/tree.ts'
import type { WorktreeTree } from '../load/worktree-tree.ts'
import { holds, isCoveredBy } from './bindable.ts'
import type { Draft } from './draft.ts'

/** The entries that bind all of `paths`, with the names below them that a directory entry skips. */
export async function entriesTaking(
  tree: WorktreeTree,
  parent: SpecModule,
  paths: string[],
): Promise<string[]> {
  const below = [...parent.entries, ...(await bindableFiles(tree))].filter((each) =>
    paths.some((path) => holds(path, each)),
  )
  const candidates = [...new Set([...paths, ...below])]
  const folders = candidates.filter(isDirectoryEntry)
  const ignored = await tree.ignored(candidates)
  const needsEntry = (path: string) =>
    ignored.has(path) || !folders.some((folder) => folder !== path && isCoveredBy(path, folder))
  return sortedByBytes(candidates.filter(needsEntry))
}

/** Drafts `parent` without `taken`, and with every other file that it binds now. */
export async function releasePaths(draft: Draft, tree: Tree, parent: SpecModule, taken: string[]) {
  const { pieces, split } = await replacements(tree, parent, taken)
  const removed: string[] = []
  for (const { metadata } of parent.documents) {
    const defines = (metadata.value.defines ?? []).map((realization, index) => {
      if (!realization.entries.some((entry) => pieces.has(entry))) return realization
      const entries = realization.entries.flatMap((entry) => pieces.get(entry) ?? entry)
      draft.setJson(metadata, ['defines', index, 'entries'], entries)
      return { ...realization, entries }
    })
    const emptied = defines.filter(({ entries }) => entries.length === 0)
    if (emptied.length === 0) continue
    const kept = defines.filter((realization) => !emptied.includes(realization))
    draft.setJson(metadata, ['defines'], kept)
    removed.push(...emptied.map(({ id }) => id))
  }
  return { split, removed }
}

/** What stands in for each of the parent's entries that must change: nothing, if it moves whole. */
async function replacements(tree: Tree, parent: SpecModule, taken: string[]) {
  const isTaken = (entry: string) => taken.some((path) => holds(path, entry))
  const pieces = new Map<string, string[]>(
    parent.entries.filter(isTaken).map((entry) => [entry, []]),
  )
  const split = [...new Set(parent.entries)].filter(
    (entry) => !isTaken(entry) && taken.some((path) => isCoveredBy(path, entry)),
  )
  // No two realizations of a Module may list the same entry.
  const listed = new Set(parent.entries)
  for (const folder of split) {
    const staying = (await tree.covered([folder])).filter((file) => !isTaken(file))
    const inTheWay = taken.filter((path) => holds(folder, path))
    const fresh = entriesBinding(staying, inTheWay, folder).filter((entry) => !listed.has(entry))
    for (const entry of fresh) listed.add(entry)
    pieces.set(folder, fresh)
  }
  return { pieces, split }
}

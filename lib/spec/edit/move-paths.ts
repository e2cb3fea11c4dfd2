/** Moves paths from a Module to its new children. */

import { isDirectoryEntry, sortedByBytes } from '../../base/files/paths.ts'
import { folderOf } from '../../base/ownership/ownership.ts'
import { looksSecret } from '../../base/secrets/secret-paths.ts'
import { listMatchedFiles, ownershipOf } from '../grant/bindings.ts'
import type { SpecBinding, SpecModule, Specs } from '../load/model.ts'
import type { Tree } from '../load/tree.ts'
import type { WorktreeTree } from '../load/worktree-tree.ts'
import { containsPath, isCoveredBy } from './bindable.ts'
import { chooseEntries, listBindableFiles } from './entries.ts'
import type { PendingEdits } from './pending-edits.ts'
import { type PathLists, replaceBindings } from './realizations.ts'

type Owner = Pick<SpecModule, 'bindings' | 'entries'>

/** What a child binds in order to own all of `paths`. A folder in one of the parent's trees becomes a tree. */
export async function planChildBindings(
  specs: Specs,
  tree: WorktreeTree,
  parent: Owner,
  paths: string[],
  /** Folders that must become trees, because some files in them stay with others. */
  mixed: string[] = [],
): Promise<Required<PathLists>> {
  const matched = [...(await listMatchedFiles(specs))]
  // A pattern that stays with the parent would win over the child's tree, but not over an entry.
  const isOutranked = (folder: string) =>
    matched.some(
      ([file, owning]) =>
        containsPath(folder, file) &&
        owning.some((it) => it.kind === 'pattern' && !it.open && !movesWith(it, [folder])),
    )
  const isTree = (path: string) =>
    isDirectoryEntry(path) && ownershipOf(specs).of(path)[0]?.kind === 'tree' && !isOutranked(path)
  const trees = paths.filter((path) => mixed.includes(path) || isTree(path))
  const moved = parent.bindings.filter((binding) => movesWith(binding, trees))
  const movedPaths = (kind: string) => moved.flatMap((it) => (it.kind === kind ? it.path : []))
  const entries = await planChildEntries(
    tree,
    parent,
    paths.filter((path) => !trees.includes(path)),
  )
  return {
    entries: sortedByBytes(new Set([...entries, ...movedPaths('entry')])),
    patterns: sortedByBytes(new Set(movedPaths('pattern'))),
    trees: sortedByBytes(new Set([...trees, ...movedPaths('tree')])),
  }
}

/** Removes `taken` from the bindings of `parent`, which keeps all its other files. */
export async function releasePaths(
  edits: PendingEdits,
  tree: Tree,
  parent: Owner,
  taken: string[],
) {
  const { split, replacements } = await planRelease(tree, parent, taken)
  return { split, removed: replaceBindings(edits, replacements) }
}

/** The paths that take the place of each affected binding, and the directory entries that are split. */
export async function planRelease(tree: Tree, parent: Owner, taken: string[]) {
  const replacements = new Map<SpecBinding, string[]>()
  const split: string[] = []
  // No two realizations of a Module may list the same entry.
  const listed = new Set(parent.entries)
  for (const binding of parent.bindings) {
    const { kind, path: folder } = binding
    if (movesWith(binding, taken)) replacements.set(binding, [])
    else if (kind === 'entry' && taken.some((path) => isCoveredBy(path, folder))) {
      const isTaken = (file: string) => taken.some((path) => containsPath(path, file))
      const staying = (await tree.covered([folder])).filter((file) => !isTaken(file))
      const inTheWay = taken.filter((path) => containsPath(folder, path))
      const fresh = chooseEntries(staying, inTheWay, folder).filter((entry) => !listed.has(entry))
      for (const entry of fresh) listed.add(entry)
      replacements.set(binding, fresh)
      if (!split.includes(folder)) split.push(folder)
    }
  }
  return { split, replacements }
}

/** An open pattern or tree inside a taken folder stays with the parent, and so stays open. */
function movesWith(binding: SpecBinding, taken: string[]): boolean {
  const { kind, path, open } = binding
  if (taken.includes(path)) return true
  if (kind === 'entry') return taken.some((each) => containsPath(each, path))
  return !open && taken.some((each) => containsPath(each, folderOf(binding)))
}

/** The entries that bind all of `paths`, with the names below them that a directory entry skips. */
async function planChildEntries(tree: WorktreeTree, parent: Owner, paths: string[]) {
  if (paths.length === 0) return []
  const files = (await listBindableFiles(tree)).filter((path) => !looksSecret(path))
  const below = [...parent.entries, ...files].filter((each) =>
    paths.some((path) => containsPath(path, each)),
  )
  const candidates = [...new Set([...paths, ...below])]
  const folders = candidates.filter(isDirectoryEntry)
  const ignored = await tree.ignored(candidates)
  const needsEntry = (path: string) =>
    ignored.has(path) || !folders.some((folder) => folder !== path && isCoveredBy(path, folder))
  return candidates.filter(needsEntry)
}

/** Decides which paths each unit's realizations list. */

import { groupBy } from '../../../base/collections.ts'
import {
  foldersAbove,
  isDirectoryEntry,
  nameOf,
  parentOf,
  sortedByBytes,
} from '../../../base/files/paths.ts'
import { ROOT_TREE } from '../../../base/ownership/ownership.ts'
import { hasWildcard, patternMatcher, patternProblem } from '../../../base/ownership/patterns.ts'
import type { PathLists } from '../../edit/realizations.ts'
import type { Repository } from '../../repository/repository.ts'
import type { PlannedModule } from '../plan/plan.ts'
import { findDocumentation, licenceFiles } from './documentation.ts'
import type { ImportGraph } from './imports.ts'
import { findOwnTests } from './own-tests.ts'
import { assignSharedTests } from './shared-tests.ts'
import { nearestEnclosing, type Unit, type UnitTree } from './units.ts'

/** The path lists of each unit: its code, and its tests and documentation, which are open. */
export function planBindings<Member extends Unit>(
  repository: Repository,
  tree: UnitTree<Member>,
  imports: ImportGraph,
): (
  unit: Member,
) => Pick<PlannedModule, 'files' | 'tests' | 'documentation'> & { sharedTests: string[] } {
  const claims = assignSharedTests(repository, tree, imports)
  const claimsByUnit = groupBy(claims.keys(), (path) => claims.get(path))
  const unclaimed = repository.files.filter((path) => nearestEnclosing(claims, path) === '')
  const filesByUnit = groupBy(unclaimed, (path) => tree.ownerOf(path))
  const documentationFor = findDocumentation(repository, tree)
  const taken = [...claims.keys(), ...tree.units.flatMap(({ folder, files }) => files ?? folder)]
  const mixed = {
    deep: new Set(['', ...taken.flatMap(foldersAbove)]),
    shallow: new Set(tree.units.flatMap(({ folder, files }) => (files ? folder : []))),
  }

  return (unit) => {
    const sharedTests = sortedByBytes(claimsByUnit.get(unit) ?? [])
    const shared = listsOf(repository, sharedTests)
    const own = unit.files ? undefined : findOwnTests(unit, filesByUnit.get(unit) ?? [], mixed)
    const tests = {
      entries: shared.entries,
      patterns: [...shared.patterns, ...(own?.patterns ?? [])],
      trees: [...shared.trees, ...(own?.trees ?? [])],
    }
    const documentation = documentationFor(unit)
    // A documentation site is open as a whole.
    const claimed = (unit.files ?? [unit.folder, ...(unit.head ? [unit.head] : [])]).filter(
      (path) => !documentation.trees?.includes(path),
    )
    const files = listsOf(repository, claimed)
    if (unit === tree.root) files.patterns.push(...licenceFiles(repository))
    return { files, tests, documentation, sharedTests }
  }
}

/**
 * A folder becomes a tree. A file becomes a pattern, which stays valid when the file is deleted. The
 * pattern also matches new files with the same prefix, unless it would then match another unit's file.
 */
function listsOf(repository: Repository, claimed: string[]): Required<PathLists> {
  const isFolder = (path: string) => path === '' || isDirectoryEntry(path)
  const files = claimed.filter((path) => !isFolder(path))
  const isPlain = (path: string) => !hasWildcard(path) && !patternProblem(path)
  const patterns = [...groupBy(files.filter(isPlain), parentOf)].flatMap(([folder, own]) => {
    const isOwn = new Set(own)
    const others = repository.filesIn(folder).filter((path) => !isOwn.has(path))
    const kept: string[] = []
    for (const path of own.toSorted((left, right) => left.length - right.length)) {
      if (kept.some((pattern) => matches(pattern, path))) continue
      const prefix = folder + nameOf(path).replace(/\..*/, '')
      const isFree = prefix !== folder && !others.some((other) => other.startsWith(prefix))
      kept.push(isFree ? `${prefix}*${/\.[^./]+$/.exec(path)?.[0] ?? ''}` : path)
    }
    return kept
  })
  return {
    entries: sortedByBytes(files.filter((path) => !isPlain(path))),
    patterns: sortedByBytes(patterns),
    trees: sortedByBytes(claimed.filter(isFolder).map((folder) => folder || ROOT_TREE)),
  }
}

function matches(pattern: string, path: string): boolean {
  return path.startsWith(pattern.replace(/\*.*/, '')) && patternMatcher(pattern)(path)
}

/** Which Modules own which of the project's files. */

import { withoutSlash } from '../../base/files/paths.ts'
import type { SpecBinding, SpecModule, Specs } from '../load/model.ts'
import { listCoveredFiles, OwnedFiles } from './owned-files.ts'
import { allBindings, isPatternOrTree, ownershipOf } from './ownership.ts'

export { listCoveredFiles } from './owned-files.ts'
export {
  allBindings,
  isPatternOrTree,
  ownershipOf,
  pathsExcludedFromPatterns,
} from './ownership.ts'

/** A question is narrow if it is about at most one Module in this many. */
const ONE_IN = 100

/** The bindings that own each of `paths`. Unlike `ownershipOf`, this asks Git what it ignores. */
export async function findOwningBindings(specs: Specs, paths: string[]) {
  const ownership = ownershipOf(specs)
  const owning = new Map(paths.map((path) => [path, ownership.of(path)]))
  const matched = paths.filter((path) => owning.get(path)?.some(isPatternOrTree))
  // Git refuses to say anything about a path that leads through a link.
  const askable = matched.filter((path) => specs.tree.kind(path) !== 'link')
  for (const path of await specs.tree.ignored(askable)) owning.set(path, [])
  return owning
}

/** The existing files that patterns and trees own, each with its bindings. */
export async function listMatchedFiles(specs: Specs): Promise<Map<string, SpecBinding[]>> {
  const files = new Map<string, SpecBinding[]>()
  if (!allBindings(specs).some(isPatternOrTree)) return files
  for (const { owning, list } of (await OwnedFiles.of(specs)).matched) {
    for (const path of list()) files.set(path, owning)
  }
  return files
}

/** The existing files that `bindings` own, one by one and in no order. One may come twice. */
export async function listOwnedFiles(
  specs: Specs,
  bindings: readonly SpecBinding[],
): Promise<string[]> {
  const entries = bindings.flatMap(({ kind, path }) => (kind === 'entry' ? path : []))
  if (isNarrow(specs, bindings)) return listCoveredFiles(specs.tree, entries)
  const owned = await OwnedFiles.of(specs)
  const wanted = new Set(bindings)
  const matched = owned.matched.filter(({ owning }) => owning.some((it) => wanted.has(it)))
  return [
    ...entries.flatMap((entry) => owned.listCoveredBy(entry)),
    ...matched.flatMap(({ list }) => list()),
  ]
}

/** The existing files of each of `modules`, in no order. One may come twice. */
export async function listFilesByModule(specs: Specs, modules: SpecModule[]) {
  const bindings = modules.flatMap((module) => module.bindings)
  const owned = isNarrow(specs, bindings) ? undefined : await OwnedFiles.of(specs)
  const files = new Map<string, string[]>()
  for (const { id, entries } of modules) {
    const covered = owned && entries.flatMap((entry) => owned.listCoveredBy(entry))
    files.set(id, covered ?? (await listCoveredFiles(specs.tree, entries)))
  }
  for (const { owning, list } of owned?.matched ?? []) {
    for (const { module } of owning) {
      const own = files.get(module)
      if (own) files.set(module, own.concat(list()))
    }
  }
  return files
}

/** Submodules and nested repositories. A task's commit cannot hold a change to their files. */
export async function listNestedRepositories({ tree }: Specs): Promise<string[]> {
  return (await tree.listing()).repositories.map((path) => `${withoutSlash(path)}/`)
}

/** Whether visiting the folders of `bindings` costs less than checking that no folder has changed. */
function isNarrow(specs: Specs, bindings: readonly SpecBinding[]): boolean {
  if (bindings.length === 0) return true
  if (OwnedFiles.isLoadedFor(specs) || bindings.some(isPatternOrTree)) return false
  return new Set(bindings.map(({ module }) => module)).size * ONE_IN <= specs.modules.size
}

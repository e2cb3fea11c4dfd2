/** Gives each file without a Module to the Module of the files around it. */

import type { Mend } from '#schemas/fix'
import type { Realization } from '#schemas/metadata'
import { append, groupBy } from '../../base/collections.ts'
import {
  foldersAbove,
  isDirectoryEntry,
  nameOf,
  parentOf,
  pathProblem,
  sortedByBytes,
} from '../../base/files/paths.ts'
import { isReserved, skipsFile } from '../../base/ownership/entries.ts'
import { looksSecret } from '../../base/secrets/secret-paths.ts'
import { chooseEntries } from '../edit/entries.ts'
import { shortName } from '../edit/identity.ts'
import type { PendingEdits } from '../edit/pending-edits.ts'
import { addRealization } from '../edit/realizations.ts'
import { filesRealization } from '../edit/stub.ts'
import { allBindings, ownershipOf, pathsExcludedFromPatterns } from '../grant/bindings.ts'
import { installedFiles } from '../load/configuration.ts'
import { ancestorsOf, type SpecBinding, type SpecModule, type Specs } from '../load/model.ts'
import { readingOf } from '../reading/reading.ts'
import { SpecIndex } from '../validation/model/spec-index.ts'
import { skippedByEntries, withoutModule } from '../validation/rules/unbound.ts'
import { howToList } from '../validation/rules/unlisted.ts'

export async function fixUnownedFiles(
  _root: string,
  specs: Specs,
  edits: PendingEdits,
): Promise<Mend[]> {
  const { files } = await specs.tree.listing()
  const installed = new Set(installedFiles(specs.tree).all)
  // Reading every document is slow, and usually there is nothing to fix.
  const ours = new Set([...pathsExcludedFromPatterns(specs), ...installed])
  const isPlaced = (path: string) =>
    ours.has(path) ||
    isReserved(path) ||
    ownershipOf(specs).of(path).length > 0 ||
    looksSecret(path)
  if (files.every(isPlaced)) return []
  const specIndex = await SpecIndex.load(specs)
  const unowned = [
    ...withoutModule(specIndex, files),
    ...skippedByEntries(specIndex, await specs.tree.tracked()),
    // Binding a document as code would leave its promises unread.
  ].filter((path) => !pathProblem(path) && !howToList(specIndex, path))
  if (unowned.length === 0) return []

  const neighbours = allBindings(specs).filter(({ path, open }) => !open && !installed.has(path))
  const nearest = nearestBindings(neighbours)
  const mends: Mend[] = []
  for (const [module, own] of groupBy(unowned, (path) =>
    commonAncestorModule(specs, nearest(path)),
  )) {
    if (!module) continue
    const isOwn = new Set(own)
    const taken = [
      ...files.filter((path) => !isOwn.has(path) && !isSkippedSecret(path)),
      ...allBindings(specs).map(({ path }) => path),
    ]
    const entries = newEntries(own, taken)
    const realizationFor = (entry: string) => {
      const binding = [...nearest(entry), ...neighbours].find((it) => it.module === module.id)
      return binding?.document.metadata.value.defines?.[binding.field[1]]
    }
    for (const [realization, some] of groupBy(entries, realizationFor)) {
      if (realization) addEntries(edits, module, realization, some)
      else addRealization(edits, module, { ...newRealization(specIndex, module), entries: some })
    }
    mends.push(...entries.map((path): Mend => ({ kind: 'unowned', module: module.id, path })))
  }
  return mends
}

/**
 * Returns a function that finds the bindings closest to a path: the entry for its folder, else the
 * entries in that folder.
 */
function nearestBindings(bindings: SpecBinding[]): (path: string) => SpecBinding[] {
  const whole = groupBy(bindings, ({ path }) => path)
  const beside = new Map<string, SpecBinding[]>()
  for (const binding of bindings) append(beside, parentOf(binding.path), binding)
  return (path) => {
    for (const folder of foldersAbove(path)) {
      const inFolder = beside.get(folder) ?? []
      const files = inFolder.filter((it) => !isDirectoryEntry(it.path))
      const found = whole.get(folder) ?? (files.length > 0 ? files : undefined)
      if (found) return found
      // A folder that holds several Modules' folders belongs to their common parent.
      if (inFolder.length > 1) return inFolder
    }
    return []
  }
}

/** The innermost Module that is or contains the Module of each binding; the root where there is none. */
function commonAncestorModule(specs: Specs, bindings: SpecBinding[]): SpecModule | undefined {
  const ids = new Set(bindings.map(({ module }) => module))
  const [first, ...others] = [...ids].map((id) => [id, ...ancestorsOf(specs, id)])
  const common = first?.find((id) => others.every((line) => line.includes(id)))
  const roots = [...specs.modules.values()].filter(({ parent }) => parent === undefined)
  return specs.modules.get(common ?? '') ?? (roots.length === 1 ? roots[0] : undefined)
}

/** A folder with any other secret file must not become one entry, which would bind that file. */
function isSkippedSecret(path: string): boolean {
  return skipsFile(nameOf(path)) && looksSecret(path)
}

/** A folder that is wholly new becomes one entry, so that its next file has an owner too. */
function newEntries(files: string[], taken: string[]): string[] {
  const mixed = new Set(taken.flatMap((path) => [path, ...foldersAbove(path)]))
  const newFolderOf = (path: string) => foldersAbove(path).findLast((folder) => !mixed.has(folder))
  return sortedByBytes(
    [...groupBy(files, newFolderOf)].flatMap(([folder, below]) =>
      folder ? chooseEntries(below, [], parentOf(folder)) : below,
    ),
  )
}

/** Entries are inserted in sorted order, so that two branches seldom edit the same line. */
function addEntries(
  edits: PendingEdits,
  module: SpecModule,
  realization: Realization,
  added: string[],
) {
  const old = realization.entries ?? []
  const isSorted = sortedByBytes(old).join('\0') === old.join('\0')
  const entries = isSorted ? sortedByBytes([...old, ...added]) : [...old, ...added]
  for (const { metadata } of module.documents) {
    const index = metadata.value.defines?.indexOf(realization) ?? -1
    if (index >= 0) edits.setJson(metadata, ['defines', index, 'entries'], entries)
  }
}

/** A removed realization leaves its anchor in the text, so that id is taken too. */
function newRealization(specIndex: SpecIndex, { id, block, entry }: SpecModule) {
  const { anchors } = readingOf(specIndex.specs, entry)
  const isTaken = (wanted: string) =>
    specIndex.node(wanted) || anchors.some((it) => it.id === wanted)
  let realizationId = `realization.${shortName(id)}.files`
  while (isTaken(realizationId)) realizationId += '-more'
  return filesRealization({ realizationId, title: block.title })
}

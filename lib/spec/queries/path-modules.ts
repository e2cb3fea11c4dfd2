import type { PathKind } from '#schemas/impact'
import { append } from '../../base/collections.ts'
import { isDirectoryEntry, withoutSlash } from '../../base/files/paths.ts'
import { needsNoModule } from '../../base/ownership/entries.ts'
import { folderOf, Ownership, type PathBinding } from '../../base/ownership/ownership.ts'
import { allBindings, findOwningBindings, isPatternOrTree } from '../grant/bindings.ts'
import { prefetchContexts, selectSpecContext } from '../grant/spec-context.ts'
import { selectTerms } from '../grant/terms.ts'
import { installedFiles } from '../load/configuration.ts'
import type { SpecDocument, Specs } from '../load/model.ts'
import { createUnlistedDocumentTest } from '../validation/rules/unlisted.ts'
import { documentAt } from './document-at.ts'

/** The Modules that a change to `path` concerns. An id may come twice. */
export interface PathModules {
  path: string
  kind: PathKind
  owners: string[]
  readers: string[]
}

/** Looks each path up in `specs`. With `changedTerms`, the glossary stands only for those entries. */
export async function findPathModules(
  specs: Specs,
  paths: string[],
  changedTerms?: Set<string>,
): Promise<PathModules[]> {
  const { glossary } = specs
  const asked = paths.map((path) => ({ path, meant: expandFolder(specs, path) }))
  const touched = asked.flatMap(({ meant }) => meant)
  const touchesGlossary = touched.includes(glossary?.path ?? '')
  const touchesSpecs = touchesGlossary || touched.some((path) => documentAt(specs, path))
  if (touchesSpecs) await prefetchContexts(specs, specs.modules.values())
  const readers = touchesSpecs ? readersOfDocuments(specs) : undefined
  const owning = await findOwningBindings(specs, touched)
  const looksUnlisted = createUnlistedDocumentTest(specs)
  const installed = installedFiles(specs.tree).all
  const externals = new Ownership(
    [...specs.modules.values()].flatMap(({ id, externals }) =>
      externals.map((path): PathBinding => ({ kind: 'entry', path, module: id })),
    ),
  )

  const modulesOf = (path: string): Omit<PathModules, 'path'> => {
    const document = documentAt(specs, path)
    if (document) {
      return { kind: 'document', owners: [document.owner], readers: readers?.get(document) ?? [] }
    }
    if (path === glossary?.path) {
      return { kind: 'glossary', ...glossaryModules(specs, glossary.module, changedTerms) }
    }
    const idsIn = (bindings: PathBinding[] = []) => bindings.map(({ module }) => module)
    const bindings = owning.get(path)?.filter((binding) => !looksUnlisted(binding, path))
    const [owners, includers] = [idsIn(bindings), idsIn(externals.of(path))]
    const withoutOwner =
      includers.length > 0
        ? 'external'
        : needsNoModule(path) || installed.includes(path)
          ? 'exempt'
          : 'unbound'
    return { kind: owners.length > 0 ? 'bound' : withoutOwner, owners, readers: includers }
  }
  return asked.flatMap(({ path, meant }) => [
    ...meant.map((each) => ({ path, ...modulesOf(each) })),
    ...matchingIn(specs, meant[0] ?? path).map(
      (module): PathModules => ({ path, kind: 'bound', owners: [module], readers: [] }),
    ),
  ])
}

/** A folder, written with or without its slash, also stands for all that the Specs name in it. */
function expandFolder({ tree, modules, documents, glossary }: Specs, path: string): string[] {
  if (!isDirectoryEntry(path) && tree.kind(path) !== 'folder') return [path]
  const folder = `${withoutSlash(path)}/`
  const named = [
    ...[...modules.values()].flatMap(({ entries, externals }) => [...entries, ...externals]),
    ...documents.keys(),
    ...(glossary ? [glossary.path] : []),
  ]
  return [folder, ...named.filter((each) => each.startsWith(folder))]
}

/** The Modules that have a pattern or a tree inside a folder. */
function matchingIn(specs: Specs, folder: string): string[] {
  if (!isDirectoryEntry(folder)) return []
  return allBindings(specs)
    .filter((binding) => isPatternOrTree(binding) && folderOf(binding).startsWith(folder))
    .map(({ module }) => module)
}

function readersOfDocuments(specs: Specs): Map<SpecDocument, string[]> {
  const readers = new Map<SpecDocument, string[]>()
  for (const module of specs.modules.values()) {
    for (const document of selectSpecContext(specs, module).keys())
      append(readers, document, module.id)
  }
  return readers
}

function glossaryModules(specs: Specs, declarer: string, changedTerms: Set<string> | undefined) {
  const isChanged = ({ id }: { id: string }) => changedTerms?.has(id) ?? true
  const readers = [...specs.modules.values()]
    .filter((module) => {
      const terms = selectTerms(specs, module, selectSpecContext(specs, module).keys())
      return [...terms.keys()].some(isChanged)
    })
    .map(({ id }) => id)
  if (!changedTerms) return { owners: [declarer], readers }
  const changed = [...(specs.glossary?.concepts.values() ?? [])].filter(isChanged)
  return { owners: changed.map(({ owner }) => owner), readers }
}

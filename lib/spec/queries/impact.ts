import type { Impact, PathImpact } from '#schemas/impact'
import { append } from '../../base/collections.ts'
import { isDirectoryEntry, sortedByBytes, withoutSlash } from '../../base/paths.ts'
import { Bindings } from '../grant/bindings.ts'
import { prefetchContexts, specContext } from '../grant/spec-context.ts'
import { termsOf } from '../grant/terms.ts'
import type { SpecDocument, Specs } from '../load/model.ts'
import { dependentsOf } from './dependents.ts'

/** Which Modules a change to each of `paths` concerns. The paths need not exist. */
export async function impactOf(specs: Specs, paths: string[]): Promise<Impact> {
  specs.faults.refuse()
  const { glossary, documents } = specs
  const documentAt = (path: string) => documents.get(path.replace(/(?<=\.md)\.json$/, ''))
  const bindings = Bindings.of(specs)
  const externals = new Bindings(specs.modules.values(), (module) => module.externals)
  const asked = sortedByBytes(new Set(paths)).map((path) => ({ path, meant: meantBy(specs, path) }))
  const touched = asked.flatMap(({ meant }) => meant)
  const touchesSpecs = touched.some((path) => documentAt(path) || path === glossary?.path)
  const readers = touchesSpecs ? await readersOfSpecs(specs, touched) : undefined

  const concernOf = (path: string): Concern => {
    const document = documentAt(path)
    if (document) return { owners: [document.owner], readers: readers?.ofDocument.get(document) }
    if (path === glossary?.path) return { owners: [glossary.module], readers: readers?.ofGlossary }
    const idsIn = (index: Bindings) => index.covering(path).map(({ module }) => module.id)
    return { owners: idsIn(bindings), readers: idsIn(externals) }
  }
  const impacts = asked.map(({ path, meant }) => impact(path, meant.map(concernOf)))
  const modules = sortedByBytes(new Set(impacts.flatMap((each) => each.modules)))
  return { paths: impacts, modules, dependents: dependentsOf(specs, modules) }
}

interface Concern {
  owners: string[]
  readers?: string[]
}

/** A folder, written with or without its slash, also stands for all that the Specs name in it. */
function meantBy({ tree, modules, documents, glossary }: Specs, path: string): string[] {
  if (!isDirectoryEntry(path) && tree.kind(path) !== 'folder') return [path]
  const folder = `${withoutSlash(path)}/`
  const named = [
    ...[...modules.values()].flatMap(({ entries, externals }) => [...entries, ...externals]),
    ...documents.keys(),
    ...(glossary ? [glossary.path] : []),
  ]
  return [folder, ...named.filter((each) => each.startsWith(folder))]
}

function impact(path: string, concerns: Concern[]): PathImpact {
  const owners = concerns.flatMap((concern) => concern.owners)
  const readers = concerns.flatMap((concern) => concern.readers ?? [])
  const modules = sortedByBytes(new Set([...owners, ...readers]))
  return { path, modules, owners: sortedByBytes(new Set(owners)) }
}

async function readersOfSpecs(specs: Specs, paths: string[]) {
  await prefetchContexts(specs, specs.modules.values())
  const touchesGlossary = paths.includes(specs.glossary?.path ?? '')
  const ofDocument = new Map<SpecDocument, string[]>()
  const ofGlossary: string[] = []
  for (const module of specs.modules.values()) {
    const context = [...specContext(specs, module).keys()]
    for (const document of context) append(ofDocument, document, module.id)
    if (touchesGlossary && termsOf(specs, module, context).size > 0) ofGlossary.push(module.id)
  }
  return { ofDocument, ofGlossary }
}

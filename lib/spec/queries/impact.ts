import type { Impact, PathImpact } from '#schemas/impact'
import { append } from '../../base/collections.ts'
import { sortedByBytes } from '../../base/paths.ts'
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
  const touchesSpecs = paths.some((path) => documentAt(path) || path === glossary?.path)
  const readers = touchesSpecs ? await readersOfSpecs(specs, paths) : undefined

  const impacts = sortedByBytes(new Set(paths)).map((path): PathImpact => {
    const document = documentAt(path)
    if (document) return impact(path, [document.owner], readers?.ofDocument.get(document))
    if (path === glossary?.path) return impact(path, [glossary.module], readers?.ofGlossary)
    const idsIn = (index: Bindings) => index.covering(path).map(({ module }) => module.id)
    return impact(path, idsIn(bindings), idsIn(externals))
  })
  const modules = sortedByBytes(new Set(impacts.flatMap((each) => each.modules)))
  return { paths: impacts, modules, dependents: dependentsOf(specs, modules) }
}

function impact(path: string, owners: string[], readers: string[] = []): PathImpact {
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

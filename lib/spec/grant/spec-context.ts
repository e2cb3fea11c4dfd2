import type { Dependency } from '#schemas/metadata'
import type { SpecDocument, SpecModule, Specs } from '../load/model.ts'
import { readingOf } from '../reading/reading.ts'

/** Why something is in a Module's context: the relation that selected it, and the relation's target. */
export interface SelectionReason {
  relation: string
  kind?: string
  id: string
}

export type Selection<Item> = Map<Item, SelectionReason[]>

export function select<Item>(selection: Selection<Item>, item: Item, reason: SelectionReason) {
  const reasons = selection.get(item) ?? []
  const isKnown = reasons.some(
    ({ relation, id }) => relation === reason.relation && id === reason.id,
  )
  selection.set(item, isKnown ? reasons : [...reasons, reason])
}

/** The Modules whose documents can be in the Spec context of `module`, itself included. */
export function contextModules(specs: Specs, { id, block }: SpecModule): string[] {
  const included = block.includes.flatMap(({ kind, target }) => {
    if (kind === 'document') return specs.documentsById.get(target)?.owner ?? []
    return kind === 'module' ? target : []
  })
  return [id, ...[...block.contains, ...block.uses].map(({ target }) => target), ...included]
}

/**
 * Fetches the documents that the contexts of `modules` may need, which is required before reading from
 * a commit.
 */
export async function prefetchContexts(specs: Specs, modules: Iterable<SpecModule>): Promise<void> {
  if (specs.tree.commit === undefined) return
  const owners = new Set([...modules].flatMap((module) => contextModules(specs, module)))
  const documents = [...owners].flatMap((id) => specs.modules.get(id)?.documents ?? [])
  return specs.tree.prefetch(documents.map(({ path }) => path))
}

/** A Module's own documents and those that its relations select, one level deep. */
export function selectSpecContext(
  specs: Specs,
  module: SpecModule,
  definesPromise = (document: SpecDocument, id: string) => readingOf(specs, document).defines(id),
): Selection<SpecDocument> {
  const defines = (document: SpecDocument, id: string) => {
    const concept = specs.glossary?.concepts.get(id)
    return concept
      ? concept.explanation.startsWith(`${document.path}#`)
      : definesPromise(document, id)
  }
  const selection: Selection<SpecDocument> = new Map()
  const add = (documents: SpecDocument[], reason: SelectionReason) => {
    for (const document of documents) select(selection, document, reason)
  }
  add(module.documents, { relation: 'owns', id: module.id })
  for (const relation of ['contains', 'uses'] as const) {
    for (const dependency of module.block[relation]) {
      add(selectedBy(specs, dependency, defines), { relation, id: dependency.target })
    }
  }
  for (const { kind, target } of module.block.includes) {
    const reason = { relation: 'includes', kind, id: target }
    const document = specs.documentsById.get(target)
    if (kind === 'document' && document) add([document], reason)
    if (kind === 'module') add(specs.modules.get(target)?.documents ?? [], reason)
  }
  return selection
}

function selectedBy(
  specs: Specs,
  { target, relies_on }: Dependency,
  defines: (document: SpecDocument, id: string) => boolean,
): SpecDocument[] {
  const provider = specs.modules.get(target)
  if (!provider || !relies_on) return provider?.documents ?? []
  return provider.documents.filter(
    (document) => document === provider.entry || relies_on.some((id) => defines(document, id)),
  )
}

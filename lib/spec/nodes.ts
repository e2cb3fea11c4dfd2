import type { Concept } from '#schemas/glossary'
import type { Realization } from '#schemas/metadata'
import type { Location } from '../base/errors/refusal.ts'
import type { SpecDocument, SpecModule, Specs } from './load/model.ts'
import type { SpecPromise } from './reading/promises.ts'
import type { Reading } from './reading/reading.ts'

const ID = /^[a-z][a-z0-9]*(?:-[a-z0-9-]+)?(?:\.[a-z0-9-]+)*$/

interface NodeFields {
  id: string
  title: string
  /** The id of the owning Module; for a Module, its own. */
  owner: string
  /** The document that defines it; for a concept, the one that explains it, if that exists. */
  document: SpecDocument | undefined
  /** Where its id is written. */
  locate(): Location
}

/** Anything in the Specs that has an id. */
export type SpecNode = NodeFields &
  (
    | { kind: 'module' | 'document' }
    | { kind: 'realization'; realization: Realization; index: number }
    | { kind: 'concept'; concept: Concept; index: number }
    | { kind: SpecPromise['kind']; promise: SpecPromise; version?: number }
  )

export type Readings = Map<SpecDocument, Reading>

/**
 * Whether `text` matches `^[a-z][a-z0-9]*(?:[.-][a-z0-9-]+)*$`. That pattern takes exponential time on
 * a row of hyphens, so `ID` matches the same texts without backtracking.
 */
export function isId(text: string): boolean {
  return ID.test(text)
}

/** Every node, in the order of the registry and then of the glossary. An id may come twice. */
export function nodesOf(specs: Specs, readings: Readings): SpecNode[] {
  const modules = [...specs.modules.values()]
  const defined = modules
    .flatMap(({ documents }) => documents)
    .flatMap((it) => [...metadataNodesIn(it), ...promiseNodesIn(it, readings.get(it))])
  return [...modules.map(moduleNodeOf), ...defined, ...conceptNodesOf(specs)]
}

export function moduleNodeOf({ id, title, entry }: SpecModule): SpecNode {
  const locate = () => entry.metadata.locate(['document', 'owner'])
  return { kind: 'module', id, title, owner: id, document: entry, locate }
}

/** The document itself and its realizations. */
export function metadataNodesIn(document: SpecDocument): SpecNode[] {
  const { id, owner, metadata, realizationIds } = document
  const defines = realizationIds.length > 0 ? (metadata.value.defines ?? []) : []
  const realizations = defines.map((realization, index): SpecNode => {
    const { id, title } = realization
    const locate = () => metadata.locate(['defines', index, 'id'])
    return { kind: 'realization', id, title, owner, document, locate, realization, index }
  })
  const locate = () => metadata.locate(['document', 'id'])
  return [{ kind: 'document', id, title: '', owner, document, locate }, ...realizations]
}

function promiseNodesIn(document: SpecDocument, reading: Reading | undefined): SpecNode[] {
  const { path, owner } = document
  return (reading?.promises ?? []).map((promise): SpecNode => {
    const { kind, id, title, block } = promise
    return { kind, id, title, owner, document, locate: () => ({ path, line: block.line }), promise }
  })
}

export function conceptNodesOf({ glossary, documents }: Specs): SpecNode[] {
  const file = glossary?.file
  return (file?.value.concepts ?? []).map((concept, index): SpecNode => {
    const { id, title, owner, explanation } = concept
    const document = documents.get(explanation.replace(/#[^#]*$/, ''))
    const locate = () => file?.locate(['concepts', index, 'id']) ?? {}
    return { kind: 'concept', id, title, owner, document, locate, concept, index }
  })
}

/** A title as titles are compared. Going through upper case folds `ß` and `ς` too. */
export function normalizedTitle(title: string): string {
  const folded = title.normalize('NFKC').toUpperCase().toLowerCase()
  return folded.replace(/[\s_-]+/g, ' ').trim()
}

import type { Concept } from '#schemas/glossary'
import type { Realization } from '#schemas/metadata'
import type { Location } from '../base/errors/refusal.ts'
import type { SpecDocument, Specs } from './load/model.ts'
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
    | { kind: SpecPromise['kind']; promise: SpecPromise }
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
  const modules = [...specs.modules.values()].map(({ id, block, entry }): SpecNode => {
    const locate = () => entry.metadata.locate(['document', 'owner'])
    return { kind: 'module', id, title: block.title, owner: id, document: entry, locate }
  })
  const defined = [...specs.modules.values()]
    .flatMap(({ documents }) => documents)
    .flatMap((document) => nodesIn(document, readings.get(document)))
  return [...modules, ...defined, ...conceptsOf(specs)]
}

function nodesIn(document: SpecDocument, reading: Reading | undefined): SpecNode[] {
  const { id, path, owner, metadata } = document
  const realizations = (metadata.value.defines ?? []).map((realization, index): SpecNode => {
    const { id, title } = realization
    const locate = () => metadata.locate(['defines', index, 'id'])
    return { kind: 'realization', id, title, owner, document, locate, realization, index }
  })
  const promises = (reading?.promises ?? []).map((promise): SpecNode => {
    const { kind, id, title, block } = promise
    return { kind, id, title, owner, document, locate: () => ({ path, line: block.line }), promise }
  })
  const locate = () => metadata.locate(['document', 'id'])
  return [
    { kind: 'document', id, title: '', owner, document, locate },
    ...realizations,
    ...promises,
  ]
}

function conceptsOf({ glossary, documents }: Specs): SpecNode[] {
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

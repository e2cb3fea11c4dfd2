/** What the metadata and the glossary declare, as flat lists for the rules to walk. */

import type { Concept } from '#schemas/glossary'
import type { ModuleBlock } from '#schemas/metadata'
import type { Location } from '../../../base/errors/refusal.ts'
import type { Field } from '../../../base/json/json.ts'
import type { SpecDocument, SpecModule } from '../../load/model.ts'
import type { SpecNode } from '../../nodes.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { listDefinitionPassages, type Passage } from '../text/passages.ts'

type BlockRelation = 'contains' | 'uses' | 'includes' | 'participates'

/** Finding a position parses the file again, so it waits until there is a problem. */
type Locate = (...field: Field) => Location

export type Declared<Relation extends BlockRelation> = ModuleBlock[Relation][number] & {
  relation: Relation
  module: SpecModule
  at: Locate
}

/** A relation that starts at a concept, or a `relates` in a document's metadata. */
export interface Edge {
  type: 'relates' | 'narrows' | 'supersedes' | 'contrasts'
  source: string
  target: string
  /** The Module that declares it. */
  owner: string
  /** Absent for a relation in the glossary. */
  document?: SpecDocument
  verb?: string
  reason?: string
  at: Locate
}

/** The items of the named lists in every Module's block. */
export function listDeclared<Relation extends BlockRelation>(
  specIndex: SpecIndex,
  ...relations: Relation[]
): Declared<Relation>[] {
  return relations.length === 1
    ? (specIndex.cached(allDeclared)[relations[0] as Relation] as Declared<Relation>[])
    : [...specIndex.specs.modules.values()].flatMap((it) => listDeclaredBy(it, ...relations))
}

export function listDeclaredBy<Relation extends BlockRelation>(
  module: SpecModule,
  ...relations: Relation[]
): Declared<Relation>[] {
  const declared: Declared<Relation>[] = []
  for (const relation of relations) {
    module.block[relation].forEach((item, index) => {
      const at: Locate = (...field) =>
        module.entry.metadata.locate(['module', relation, index, ...field])
      declared.push(Object.assign({ relation, module, at }, item) as Declared<Relation>)
    })
  }
  return declared
}

function allDeclared({ specs }: SpecIndex): Record<BlockRelation, unknown[]> {
  const of = (relation: BlockRelation) =>
    [...specs.modules.values()].flatMap((module) => listDeclaredBy(module, relation))
  return {
    contains: of('contains'),
    uses: of('uses'),
    includes: of('includes'),
    participates: of('participates'),
  }
}

/** Call it through `SpecIndex.cached`. */
export function definitions({ specs }: SpecIndex): Passage[] {
  return listDefinitionPassages(specs.glossary?.file)
}

export function listEdges(specIndex: SpecIndex, type?: Edge['type']): Edge[] {
  return specIndex.cached(allEdges).filter((edge) => type === undefined || edge.type === type)
}

/** The place of a field in the record that declares `node`; for a promise, its first line. */
export function locateField({ specs }: SpecIndex, node: SpecNode, ...field: Field): Location {
  const metadata = node.document?.metadata
  if (node.kind === 'concept' && specs.glossary?.file) {
    return specs.glossary.file.locate(['concepts', node.index, ...field])
  }
  if (node.kind === 'realization' && metadata) {
    return metadata.locate(['defines', node.index, ...field])
  }
  return node.kind === 'module' && metadata ? metadata.locate(['module', ...field]) : node.locate()
}

/** Each item whose key an earlier one has, with the first of those. */
export function* findRepeats<Item>(items: Iterable<Item>, keyOf: (item: Item) => string[]) {
  const firsts = new Map<string, Item>()
  for (const item of items) {
    const key = keyOf(item).join('\0')
    const first = firsts.get(key)
    if (first === undefined) firsts.set(key, item)
    else yield [item, first] as const
  }
}

export function isBlank(text = ''): boolean {
  return text.trim() === ''
}

function allEdges(specIndex: SpecIndex): Edge[] {
  const inGlossary = specIndex
    .nodesOfKind('concept')
    .flatMap((node) => edgesOf(node.concept, (...field) => locateField(specIndex, node, ...field)))
  return [...[...specIndex.specs.documents.values()].flatMap(edgesIn), ...inGlossary]
}

function edgesIn(document: SpecDocument): Edge[] {
  const { metadata, owner } = document
  return (metadata.value.relations ?? []).flatMap(({ type, ...relation }, index): Edge[] => {
    const at: Locate = (...field) => metadata.locate(['relations', index, ...field])
    return type === 'relates' ? [{ ...relation, type, owner, document, at }] : []
  })
}

function edgesOf(concept: Concept, locate: Locate): Edge[] {
  const { id: source, owner, supersedes } = concept
  const targets = {
    narrows: (concept.narrows ?? []).map((target) => ({ target })),
    supersedes: supersedes === undefined ? [] : [{ target: supersedes }],
    contrasts: concept.contrasts ?? [],
    relates: concept.relates ?? [],
  }
  return (Object.keys(targets) as Edge['type'][]).flatMap((type) =>
    targets[type].map((item, index): Edge => {
      return { ...item, type, source, owner, at: (...field) => locate(type, index, ...field) }
    }),
  )
}

/** The rules on the prose that a `meaning` or an `explanation` points to. */

import type { Location } from '../../../base/errors/refusal.ts'
import type { SpecDocument, SpecModule } from '../../load/model.ts'
import type { Anchor } from '../../reading/anchors.ts'
import type { Reading } from '../../reading/reading.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { type AnchorFacts, describeAnchor } from '../text/facts.ts'
import { type Declared, listDeclaredBy, locateField } from './declared.ts'

/** A `meaning` or an `explanation`, and what it may lead to. */
interface Pointer {
  subject: string
  owner: string
  written: string
  /** The document that a bare `#anchor` is in. */
  home?: SpecDocument
  allows(document: SpecDocument): boolean
  /** The form that it must have, in words. */
  form: string
  locate(): Location
}

type ModuleRelation = Declared<'contains' | 'uses' | 'participates'>

export function findBrokenNodeMeanings(specIndex: SpecIndex, module: SpecModule): Problem[] {
  return nodePointers(specIndex, module).flatMap((pointer) => problemsOf(specIndex, pointer))
}

export function findBrokenRelationMeanings(specIndex: SpecIndex, module: SpecModule): Problem[] {
  return relationPointers(module).flatMap((pointer) => problemsOf(specIndex, pointer))
}

export function* findUnexplainedAnchors(
  specIndex: SpecIndex,
  module: SpecModule,
): Iterable<Problem> {
  let pointedAt: Set<AnchorFacts | undefined> | undefined
  for (const document of module.documents) {
    const { path } = document
    for (const anchor of specIndex.table.factsOf(document).anchors) {
      if (anchor.hasProse) continue
      const hasNoText = anchor.isEmpty
      pointedAt ??= new Set(
        [...nodePointers(specIndex, module), ...relationPointers(module)].map(
          (pointer) => follow(specIndex, pointer).anchor,
        ),
      )
      // A pointer to an empty anchor is already reported as an error.
      if (hasNoText && pointedAt.has(anchor)) continue
      yield {
        location: { path, line: anchor.line },
        detail: `the anchor #${anchor.id} should lead to prose, but its text is ${hasNoText ? 'empty' : 'only links, headings or fences'}`,
        remedy: 'Write a sentence that explains it right after the anchor.',
        subject: specIndex.node(anchor.id)?.id,
      }
    }
  }
}

/** The links in the text that explains `relation`. */
export function linksInMeaning(specIndex: SpecIndex, relation: ModuleRelation) {
  const { id, document, anchor } = follow(specIndex, pointerOf(relation))
  const reading = document && anchor?.mayLinkPromise && specIndex.table.parse(document)
  return reading ? reading.linksIn(anchorsIn(reading).get(id)?.blocks ?? []) : []
}

function nodePointers(specIndex: SpecIndex, module: SpecModule): Pointer[] {
  const realizations = specIndex.nodesOf(module).flatMap((node): Pointer | [] =>
    node.kind !== 'realization'
      ? []
      : {
          subject: node.id,
          owner: node.owner,
          written: node.realization.meaning,
          home: node.document,
          allows: (document) => document === node.document,
          form: '"#anchor" in this document',
          locate: () => locateField(specIndex, node, 'meaning'),
        },
  )
  const concepts = specIndex.conceptsOf(module).map(
    (node): Pointer => ({
      subject: node.id,
      owner: node.owner,
      written: node.concept.explanation,
      allows: ({ owner, metadata }) =>
        owner === node.owner && metadata.value.document.role === 'module',
      form: `"path#anchor" in a "module" document of ${node.owner}`,
      locate: () => locateField(specIndex, node, 'explanation'),
    }),
  )
  return [...realizations, ...concepts]
}

function relationPointers(module: SpecModule): Pointer[] {
  return listDeclaredBy(module, 'contains', 'uses', 'participates').map(pointerOf)
}

function pointerOf({ module, meaning, at }: ModuleRelation): Pointer {
  return {
    subject: module.id,
    owner: module.id,
    written: meaning,
    home: module.entry,
    allows: ({ owner }) => owner === module.id,
    form: `"#anchor" in the entry, or "path#anchor" in another document of ${module.id}`,
    locate: () => at('meaning'),
  }
}

function follow(specIndex: SpecIndex, { written, home, allows }: Pointer) {
  const mark = written.lastIndexOf('#')
  const id = written.slice(mark + 1)
  if (mark < 0 || id === '') return { id }
  const document = mark === 0 ? home : specIndex.specs.documents.get(written.slice(0, mark))
  if (!document) return { id, mayBeUnread: mark > 0 }
  if (!allows(document)) return { id }
  if (!specIndex.table.isReadable(document)) return { id, mayBeUnread: true }
  return { id, document, anchor: findAnchor(specIndex, document, id) }
}

/** The id of a promise serves as an anchor too. Of two anchors with one id, the first counts. */
function findAnchor({ table }: SpecIndex, document: SpecDocument, id: string) {
  const { anchors } = table.factsOf(document)
  const byId = firstAnchors.get(anchors) ?? new Map(anchors.toReversed().map((it) => [it.id, it]))
  firstAnchors.set(anchors, byId)
  if (byId.has(id)) return byId.get(id)
  const reading = table.parse(document) as Reading
  const anchor = anchorsIn(reading).get(id)
  return anchor && describeAnchor(reading, anchor)
}

const firstAnchors = new WeakMap<AnchorFacts[], Map<string, AnchorFacts>>()
const parsedAnchors = new WeakMap<Reading, Map<string, Anchor>>()

function anchorsIn(reading: Reading): Map<string, Anchor> {
  const known = parsedAnchors.get(reading)
  if (known) return known
  const promised = reading.promises.map(({ id, block, body }) => {
    return { id, line: block.line, blocks: [block, ...body] }
  })
  const anchors = new Map([...reading.anchors, ...promised].reverse().map((it) => [it.id, it]))
  parsedAnchors.set(reading, anchors)
  return anchors
}

function problemsOf(specIndex: SpecIndex, pointer: Pointer): Problem[] {
  const { subject, owner, written, form } = pointer
  const { id, document, anchor, mayBeUnread } = follow(specIndex, pointer)
  const problem = (fault: string, remedy: string) => [
    { location: pointer.locate(), detail: `"${written}" ${fault}`, remedy, subject },
  ]
  if (mayBeUnread && specIndex.partlyRead.has(owner)) return []
  if (!document) {
    const path = pointer.home ? '' : specIndex.specs.modules.get(owner)?.entry.path
    const anchor = written.includes('#') && id !== '' ? id : 'NAME'
    return problem(
      `is not ${form}`,
      `Write "${path ?? 'PATH'}#${anchor}", and open the paragraph that explains it with <a id="${anchor}"></a>. A path starts at the project root.`,
    )
  }
  if (!anchor) {
    const suggestion = specIndex.suggest(id, () =>
      specIndex.table.factsOf(document).anchors.map((each) => each.id),
    )
    return problem(
      `must lead to prose, but ${document.path} has no such anchor`,
      `${suggestion}Open the paragraph that explains it with: <a id="${id}"></a>`,
    )
  }
  if (!anchor.isEmpty) return []
  return problem(
    'must lead to prose, but the anchor has no text',
    `Write the explanation after the anchor, at ${document.path}:${anchor.line}.`,
  )
}

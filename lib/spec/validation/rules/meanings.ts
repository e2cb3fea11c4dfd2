/** The rules on the prose that a `meaning` or an `explanation` points to. */

import type { Location } from '../../../base/errors/refusal.ts'
import type { SpecDocument } from '../../load/model.ts'
import type { Anchor } from '../../reading/anchors.ts'
import { type Block, isText } from '../../reading/markdown.ts'
import type { Reading } from '../../reading/reading.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { type Declared, isBlank, listDeclared, locateField } from './declared.ts'

const WORD = /[\p{L}\p{N}\ufffc]/u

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

export function findBrokenNodeMeanings(specIndex: SpecIndex): Problem[] {
  return specIndex.cached(nodePointers).flatMap((pointer) => problemsOf(specIndex, pointer))
}

export function findBrokenRelationMeanings(specIndex: SpecIndex): Problem[] {
  return specIndex.cached(relationPointers).flatMap((pointer) => problemsOf(specIndex, pointer))
}

export function* findUnexplainedAnchors(specIndex: SpecIndex): Iterable<Problem> {
  const pointers = [...specIndex.cached(nodePointers), ...specIndex.cached(relationPointers)]
  const pointedAt = new Set(pointers.map((pointer) => follow(specIndex, pointer).anchor))
  for (const [{ path }, reading] of specIndex.readings) {
    for (const anchor of reading.anchors) {
      if (anchor.blocks.some((block) => hasProse(reading, block))) continue
      const hasNoText = isEmpty(reading, anchor)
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
  const { reading, anchor } = follow(specIndex, pointerOf(relation))
  return reading && anchor ? reading.linksIn(anchor.blocks) : []
}

function nodePointers(specIndex: SpecIndex): Pointer[] {
  const realizations = specIndex.nodesOfKind('realization').map(
    (node): Pointer => ({
      subject: node.id,
      owner: node.owner,
      written: node.realization.meaning,
      home: node.document,
      allows: (document) => document === node.document,
      form: '"#anchor" in this document',
      locate: () => locateField(specIndex, node, 'meaning'),
    }),
  )
  const concepts = specIndex
    .nodesOfKind('concept')
    .filter(({ owner }) => specIndex.registered.has(owner))
    .map(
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

function relationPointers(specIndex: SpecIndex): Pointer[] {
  return listDeclared(specIndex, 'contains', 'uses', 'participates').map(pointerOf)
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
  const reading = specIndex.readings.get(document)
  const anchor = reading && specIndex.cached(anchorsByReading).get(reading)?.get(id)
  return { id, reading, anchor, mayBeUnread: !reading }
}

function problemsOf(specIndex: SpecIndex, pointer: Pointer): Problem[] {
  const { subject, owner, written, form } = pointer
  const { id, reading, anchor, mayBeUnread } = follow(specIndex, pointer)
  const problem = (fault: string, remedy: string) => [
    { location: pointer.locate(), detail: `"${written}" ${fault}`, remedy, subject },
  ]
  if (mayBeUnread && specIndex.partlyRead.has(owner)) return []
  if (!reading) {
    const path = pointer.home ? '' : specIndex.specs.modules.get(owner)?.entry.path
    const anchor = written.includes('#') && id !== '' ? id : 'NAME'
    return problem(
      `is not ${form}`,
      `Write "${path ?? 'PATH'}#${anchor}", and open the paragraph that explains it with <a id="${anchor}"></a>. A path starts at the project root.`,
    )
  }
  if (!anchor) {
    const suggestion = specIndex.suggest(id, () => reading.anchors.map((each) => each.id))
    return problem(
      `must lead to prose, but ${reading.path} has no such anchor`,
      `${suggestion}Open the paragraph that explains it with: <a id="${id}"></a>`,
    )
  }
  if (!isEmpty(reading, anchor)) return []
  return problem(
    'must lead to prose, but the anchor has no text',
    `Write the explanation after the anchor, at ${reading.path}:${anchor.line}.`,
  )
}

/** The id of a promise serves as an anchor too. Of two anchors with one id, the first counts. */
function anchorsByReading({ readings }: SpecIndex): Map<Reading, Map<string, Anchor>> {
  const anchorsOf = ({ anchors, promises }: Reading) => {
    const promised = promises.map(({ id, block, body }) => {
      return { id, line: block.line, blocks: [block, ...body] }
    })
    return new Map([...anchors, ...promised].reverse().map((anchor) => [anchor.id, anchor]))
  }
  return new Map([...readings.values()].map((reading) => [reading, anchorsOf(reading)]))
}

function isEmpty({ markdown }: Reading, { blocks }: Anchor): boolean {
  return blocks.every((block) =>
    isText(block) ? isBlank(markdown.inline(block).text) : block.content.startsWith('<!--'),
  )
}

function hasProse({ markdown }: Reading, block: Block): boolean {
  if (!isText(block) || block.kind === 'heading') return false
  const { prose, links } = markdown.inline(block)
  const starts = [0, ...links.map(({ end }) => end)]
  return starts.some((start, index) => WORD.test(prose.slice(start, links[index]?.start)))
}

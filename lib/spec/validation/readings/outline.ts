import type { SpecDocument } from '../../load/model.ts'
import { type Stray, straysIn } from '../../reading/malformed-headings.ts'
import type { Block } from '../../reading/markdown.ts'
import type { SpecPromise } from '../../reading/promises.ts'
import type { Reading } from '../../reading/reading.ts'
import { type Flaw, flawsIn } from '../../reading/syntax-errors.ts'
import type { Inspection } from '../model/spec-index.ts'

/** A reading's promises, and what keeps it from declaring others. */
export interface Outline {
  document: SpecDocument
  reading: Reading
  flaws: Flaw[]
  strays: Stray[]
  sections: Section[]
}

/** A requirement or scenario with the text that is surely its own. */
export interface Section {
  promise: SpecPromise
  /** Up to the next heading, or what was meant as one. */
  blocks: Block[]
  /** A heading within it that is no stray. */
  deeper: Block | undefined
  /** Whether a flaw may hide some of it. */
  isCutShort: boolean
  /** For a requirement: its first paragraph. */
  statement: Block | undefined
}

/** By the path of the reading. For `inspection.shared`. */
export function outlines(inspection: Inspection): Map<string, Outline> {
  const all = new Map<string, Outline>()
  for (const [document, reading] of inspection.readings) {
    const flaws = flawsIn(reading.markdown)
    // Outside a heading, the id of a promise that exists is an index of promises or a mention.
    const strays = straysIn(reading.markdown, reading.promises).filter(
      ({ id, block }) => block.kind === 'heading' || !inspection.node(id),
    )
    const strayBlocks = new Set(strays.map(({ block }) => block))
    const flawedBlocks = new Set(flaws.map(({ block }) => block))
    const sections = reading.promises
      .filter(({ kind, block }) => kind !== 'contract' && !strayBlocks.has(block))
      .map((promise) => {
        const section = sectionOf(promise, reading, strayBlocks)
        section.isCutShort = section.blocks.some((block) => flawedBlocks.has(block))
        return section
      })
    all.set(document.path, { document, reading, flaws, strays, sections })
  }
  return all
}

function sectionOf(promise: SpecPromise, { markdown }: Reading, strays: Set<Block>): Section {
  const { body, kind } = promise
  const end = body.find((block) => block.kind === 'heading' || strays.has(block))
  const blocks = end ? body.slice(0, body.indexOf(end)) : body
  // A paragraph of only anchors says nothing.
  const isStatement = (block: Block) =>
    block.kind === 'paragraph' && !block.item && markdown.inline(block).prose.trim() !== ''
  return {
    promise,
    blocks,
    deeper: end && !strays.has(end) ? end : undefined,
    isCutShort: false,
    statement: kind === 'requirement' ? blocks.find(isStatement) : undefined,
  }
}

import { findMalformedHeadings, type MalformedHeading } from '../../reading/malformed-headings.ts'
import type { Block } from '../../reading/markdown.ts'
import type { SpecPromise } from '../../reading/promises.ts'
import type { Reading } from '../../reading/reading.ts'
import { findMarkdownErrors, type MarkdownError } from '../../reading/syntax-errors.ts'

/** A reading's promises, and the mistakes that may hide further ones. */
export interface Outline {
  reading: Reading
  markdownErrors: MarkdownError[]
  malformedHeadings: MalformedHeading[]
  sections: Section[]
}

/** A requirement or scenario with the text that certainly belongs to it. */
export interface Section {
  promise: SpecPromise
  /** Up to the next heading, or what was meant as one. */
  blocks: Block[]
  /** A well-formed heading inside it. */
  deeper: Block | undefined
  /** Whether a Markdown error may hide some of it. */
  mayBeIncomplete: boolean
  /** For a requirement: its first paragraph. */
  statement: Block | undefined
}

const MEANT_AS_CONTRACT = /concorde?[ _-]?contract/i

export function isContractFence(block: Pick<Block, 'info'> | undefined): boolean {
  return block !== undefined && MEANT_AS_CONTRACT.test(block.info)
}

export function outlineOf(reading: Reading, isDefined: (id: string) => boolean): Outline {
  const markdownErrors = findMarkdownErrors(reading.markdown)
  // Outside a heading, the id of a promise that exists is an index of promises or a mention.
  const malformedHeadings = findMalformedHeadings(reading.markdown, reading.promises).filter(
    ({ id, block }) => block.kind === 'heading' || !isDefined(id),
  )
  const malformedBlocks = new Set(malformedHeadings.map(({ block }) => block))
  const blocksWithErrors = new Set(markdownErrors.map(({ block }) => block))
  const sections = reading.promises
    .filter(({ kind, block }) => kind !== 'contract' && !malformedBlocks.has(block))
    .map((promise) => {
      const section = sectionOf(promise, reading, malformedBlocks)
      section.mayBeIncomplete =
        blocksWithErrors.size > 0 && section.blocks.some((block) => blocksWithErrors.has(block))
      return section
    })
  return { reading, markdownErrors, malformedHeadings, sections }
}

export function sectionOf(
  promise: SpecPromise,
  { markdown }: Reading,
  malformedHeadings: Set<Block>,
): Section {
  const { body, kind } = promise
  const end = body.find((block) => block.kind === 'heading' || malformedHeadings.has(block))
  const blocks = end ? body.slice(0, body.indexOf(end)) : body
  // A paragraph of only anchors says nothing.
  const isStatement = (block: Block) =>
    block.kind === 'paragraph' && !block.item && markdown.inline(block).prose.trim() !== ''
  return {
    promise,
    blocks,
    deeper: end && !malformedHeadings.has(end) ? end : undefined,
    mayBeIncomplete: false,
    statement: kind === 'requirement' ? blocks.find(isStatement) : undefined,
  }
}

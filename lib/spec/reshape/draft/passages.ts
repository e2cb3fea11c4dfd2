/** Finds, adds and removes paragraphs in a document that already has pending edits. */
import { lineEndOf } from '../../../base/json/edit.ts'
import {
  identifyStockSentence,
  STOCK_HEADINGS,
  type StockSentence,
} from '../../edit/stock-sentences.ts'
import { changeLines, findSectionEnd } from '../../promises/sections.ts'
import type { Block } from '../../reading/markdown.ts'
import { Reading } from '../../reading/reading.ts'
import type { Draft } from './draft.ts'

export function readPending({ edits }: Draft, path: string): Reading {
  return parseReading(path, edits.text(path))
}

/** `text` may have a BOM and CRLF. The lines keep their numbers. */
export function parseReading(path: string, text: string): Reading {
  return new Reading(path, text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n'))
}

/** Each line with its end. */
export function splitLines(text: string): string[] {
  return text.split(/(?<=\n|\r(?!\n))/)
}

/** The paragraph at an anchor, if it is still the sentence that Concorde wrote. */
export function findStockPassage(
  { anchors }: Reading,
  anchor: string,
): { block: Block; sentence: StockSentence } | undefined {
  const [block, ...rest] = anchors.find(({ id }) => id === anchor)?.blocks ?? []
  if (block?.kind !== 'paragraph' || block.item || rest.length > 0) return undefined
  const sentence = identifyStockSentence(block.content)
  return sentence && { block, sentence }
}

/** Adds Markdown at the end of the section with this heading, which is made if there is none. */
export function addToSection(draft: Draft, path: string, heading: string, blocks: string): void {
  const reading = readPending(draft, path)
  const found = reading.markdown.blocks.find(
    ({ level, content }) => level === 2 && content === heading,
  )
  const line = found && findSectionEnd(reading, found)
  if (line) changeLines(draft.edits, path, [{ from: line, to: line, blocks }])
  else draft.edits.append(path, `## ${heading}\n\n${blocks}`)
}

/** Removes the lines from `line` up to `endLine`, and a stock heading that has nothing else below it. */
export function removeLines(
  draft: Draft,
  path: string,
  { line, endLine }: Pick<Block, 'line' | 'endLine'>,
): void {
  const { blocks } = readPending(draft, path).markdown
  const previous = blocks.findLast((block) => block.line < line)
  const next = blocks.find((block) => block.line >= endLine)
  const isStockHeading = (block: Block) =>
    block.level === 2 && Object.values(STOCK_HEADINGS).includes(block.content)
  const isLastOfSection = !next || (next.kind === 'heading' && next.level <= 2)
  const from = previous && isStockHeading(previous) && isLastOfSection ? previous.line : line
  draft.edits.edit(path, (text) => {
    const lines = splitLines(text)
    const [above, below] = [lines.slice(0, from - 1), lines.slice(endLine - 1)]
    const isBlank = (each?: string) => each?.trim() === ''
    while (isBlank(above.at(-1)) && isBlank(below[0])) below.shift()
    while (below.length === 0 && isBlank(above.at(-1))) above.pop()
    return [...above, ...below].join('')
  })
}

export function replaceLines(
  { edits }: Draft,
  path: string,
  { line, endLine }: Pick<Block, 'line' | 'endLine'>,
  replacement: string[],
): void {
  edits.edit(path, (text) => {
    const lines = splitLines(text)
    const bom = line === 1 && text.startsWith('\ufeff') ? '\ufeff' : ''
    const written = replacement.map((each) => each + lineEndOf(text)).join('')
    lines.splice(line - 1, endLine - line, bom + written)
    return lines.join('')
  })
}

/** `wanted`, or a longer name if the document has that anchor. */
export function findFreeAnchor({ anchors }: Reading, wanted: string): string {
  let anchor = wanted
  while (anchors.some(({ id }) => id === anchor)) anchor += '-more'
  return anchor
}

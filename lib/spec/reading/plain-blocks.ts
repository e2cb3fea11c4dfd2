/**
 * Splits the Markdown that most readings are written in, ten times faster than the full parser and with
 * the same result: headings, paragraphs, fences and flat lists. It gives up at any other line.
 */
import { type Block, type Blocks, createBlock, type ListItem } from './blocks.ts'

/** Text that starts like this opens no other block, and ends no paragraph. */
const TEXT_START =
  /[A-Za-z\u00a1-\uffff"'(\]]|\[|`{1,2}[^`\n]|[*_]{1,3}[A-Za-z\d`[]|\d+(?![\d.)])|\d+\.\d|<a id="[^"\n]*"><\/a>/y
const ITEM_MARK = /(?:[-*+]|\d{1,9}[.)]) /y
const HEADING = /^(#{1,6}) +([^\s].*[^\s#]|[^\s#]) *$/
const FENCE_OPENING = /^(`{3,}|~{3,})([^`]*)$/
const INDENT = / */y

/** A link reference definition changes what other lines mean, and a tab counts as several spaces. */
const NEVER_PLAIN = /\]:|\t/

/** `text` ends in a line feed, and has no carriage return. */
export function parsePlainBlocks(text: string): Blocks | undefined {
  if (NEVER_PLAIN.test(text)) return undefined
  const lines = text.split('\n')
  lines.pop()
  const blocks: Block[] = []
  const items: ListItem[] = []
  for (let at = skipBlank(lines, 0); at < lines.length; ) {
    const block = blockAt(lines, at)
    if (!block) return undefined
    blocks.push(block)
    at = skipBlank(lines, block.endLine - 1)
    if (!block.item) continue
    block.item.endLine = at + 1
    items.push(block.item)
  }
  return { blocks, items }
}

function blockAt(lines: string[], at: number): Block | undefined {
  const line = lines[at] as string
  if (matchesAt(TEXT_START, line, 0)) return paragraphAt(lines, at, 0)
  if (matchesAt(ITEM_MARK, line, 0)) {
    const indent = ITEM_MARK.lastIndex
    return matchesAt(TEXT_START, line, indent) ? paragraphAt(lines, at, indent) : undefined
  }
  const heading = HEADING.exec(line)
  if (!heading) return fenceAt(lines, at)
  const block = createBlock('heading', heading[2] as string, at + 1, at + 2, undefined)
  block.marks = heading[1] as string
  block.level = block.marks.length
  return block
}

/** With an `indent`, the paragraph is a list item, whose text starts in that column. */
function paragraphAt(lines: string[], first: number, indent: number): Block | undefined {
  let content = (lines[first] as string).slice(indent)
  let end = first + 1
  for (; end < lines.length; end++) {
    const line = lines[end] as string
    const spaces = countSpaces(line)
    if (spaces === line.length || !matchesAt(TEXT_START, line, spaces)) break
    content += `\n${line.slice(Math.min(spaces, indent))}`
  }
  // Of the numbered lists, only some may interrupt a paragraph.
  if (indent === 0 && /^\d/.test(lines[end] ?? '')) return undefined
  const item = indent > 0 ? { line: first + 1, endLine: 0, parent: undefined } : undefined
  let length = content.length
  while (content.charCodeAt(length - 1) === 32) length--
  return createBlock('paragraph', content.slice(0, length), first + 1, end + 1, item)
}

function fenceAt(lines: string[], first: number): Block | undefined {
  const { 1: marks, 2: info = '' } = FENCE_OPENING.exec(lines[first] as string) ?? []
  if (marks === undefined) return undefined
  let end = first + 1
  while (end < lines.length && !(lines[end] as string).includes(marks)) end++
  if (lines[end] !== marks) return undefined
  const content = end === first + 1 ? '' : `${lines.slice(first + 1, end).join('\n')}\n`
  const block = createBlock('fence', content, first + 1, end + 2, undefined)
  return Object.assign(block, { info: info.trim(), marks })
}

function skipBlank(lines: string[], from: number): number {
  let at = from
  while (at < lines.length && countSpaces(lines[at] as string) === (lines[at] as string).length)
    at++
  return at
}

function countSpaces(line: string): number {
  return line.charCodeAt(0) === 32 && matchesAt(INDENT, line, 0) ? INDENT.lastIndex : 0
}

function matchesAt(pattern: RegExp, line: string, offset: number): boolean {
  pattern.lastIndex = offset
  return pattern.test(line)
}

import { firstFrom } from '../../base/collections.ts'
import type { Inline } from './inline.ts'
import type { Block, Markdown } from './markdown.ts'

/** A place that metadata can point at, with the text that belongs to it. */
export interface Anchor {
  id: string
  line: number
  /** For a tag, these begin with the paragraph that holds it. A heading is not part of its own text. */
  blocks: Block[]
}

const TAG = /<a\s+id\s*=\s*(?:"([^"]*)"|'([^']*)')\s*>\s*<\/a>/gi
const OPENING_TAGS = new RegExp(`^[ \\t]*(?:${TAG.source}[ \\t]*)+`, 'i')
const HEADING_ID = /\{#([^\s{}]+)\}$/
const MAY_HOLD_ANCHOR = /<a\s|\{#/i

/** Tags that stand together, and so share one text. */
interface Group {
  ids: string[]
  line: number
  hasOwnLine: boolean
}

export function findAnchors(markdown: Markdown): Anchor[] {
  const { blocks } = markdown
  if (!blocks.some(({ content }) => MAY_HOLD_ANCHOR.test(content))) return []
  const groups = blocks.map((block) => groupsIn(block, markdown))
  /** The blocks after `index`, up to the next group of tags or heading of at most `level`. */
  const following = (index: number, level: number) => {
    let end = index + 1
    const goesOn = (block?: Block) => block && !(block.kind === 'heading' && block.level <= level)
    while (goesOn(blocks[end]) && groups[end]?.length === 0) end++
    return blocks.slice(index + 1, end)
  }

  return blocks.flatMap((block, index) => {
    const id = block.kind === 'heading' ? HEADING_ID.exec(block.content)?.[1] : undefined
    if (id !== undefined) return [{ id, line: block.line, blocks: following(index, block.level) }]
    if (!groups[index]?.length) return []
    const section = [block, ...following(index, 6)]
    const item = [block, ...restOfItem(blocks, index)]
    return groups[index].flatMap(({ ids, line, hasOwnLine }) =>
      ids.map((each) => ({ id: each, line, blocks: hasOwnLine ? section : item })),
    )
  })
}

export function withoutHeadingId(heading: string): string {
  return heading.endsWith('}') ? heading.replace(HEADING_ID, '').trimEnd() : heading
}

function groupsIn(block: Block, markdown: Markdown): Group[] {
  const { kind, content, line } = block
  if (kind !== 'paragraph' || !content.includes('<')) return []
  return content.split('\n').flatMap((text, offset) => {
    const [tags] = OPENING_TAGS.exec(text) ?? []
    const hasOwnLine = tags?.length === text.length
    // A tag that merely opens a wrapped line stands in mid-sentence.
    if (tags === undefined || (offset > 0 && !hasOwnLine)) return []
    // A later line may lie within a code span or a comment.
    if (offset > 0 && !holdsTag(markdown.inline(block), line + offset)) return []
    const ids = [...tags.matchAll(TAG)].map(([, double, single]) => double ?? single ?? '')
    return [{ ids, line: line + offset, hasOwnLine }]
  })
}

function holdsTag({ tagLines }: Inline, line: number): boolean {
  return tagLines[firstFrom(tagLines, line)] === line
}

function restOfItem(blocks: Block[], index: number): Block[] {
  const item = blocks[index]?.item
  if (!item || item.first !== blocks[index]) return []
  let end = index + 1
  while ((blocks[end]?.line ?? item.endLine) < item.endLine) end++
  return blocks.slice(index + 1, end)
}

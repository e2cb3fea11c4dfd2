import type { Inline } from './inline.ts'

/** A quote takes one level and a list two. The parser skips whatever lies deeper. */
export const MAX_NESTING = 40

/** One block of a reading, taken out of the lists and quotes around it. Lines count from 1. */
export interface Block {
  kind: 'heading' | 'paragraph' | 'cell' | 'fence' | 'code' | 'html'
  /** Its Markdown without the markers of its block; for a fence, what is fenced. */
  content: string
  line: number
  /** The line after its last. */
  endLine: number
  /** For a heading: 1 to 6. */
  level: number
  /** For a fence: the words after the opening marks. */
  info: string
  /** For a fence or a heading: the marks that make it one. */
  marks: string
  /** The innermost list item around it. */
  item: ListItem | undefined
  /** The cache of `Markdown.inline`. Call that method instead of reading this. */
  parsed: Inline | undefined
}

export interface ListItem {
  line: number
  endLine: number
  parent: ListItem | undefined
  /** Absent from an empty item. */
  first?: Block
}

export interface Blocks {
  blocks: Block[]
  items: ListItem[]
  /** The first line that is nested beyond `MAX_NESTING`. */
  tooDeepAt?: number
}

export function createBlock(
  kind: Block['kind'],
  content: string,
  line: number,
  endLine: number,
  item: ListItem | undefined,
): Block {
  const block = {
    kind,
    content,
    line,
    endLine,
    level: 0,
    info: '',
    marks: '',
    item,
    parsed: undefined,
  }
  if (item) item.first ??= block
  return block
}

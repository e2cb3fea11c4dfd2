import type { Block, ListItem } from './blocks.ts'
import { withoutFrontMatter } from './front-matter.ts'
import type { Inline } from './inline.ts'
import { parsePlainBlocks } from './plain-blocks.ts'
import { parsePlainInline } from './plain-inline.ts'

export { type Block, type ListItem, MAX_NESTING } from './blocks.ts'

/** Whether the block holds words, and not code or HTML. */
export function isText({ kind }: Block): boolean {
  return kind === 'paragraph' || kind === 'heading' || kind === 'cell'
}

/** A reading parsed into blocks. Inline parsing costs twice as much, so it is done on request. */
export class Markdown {
  readonly blocks: Block[]
  readonly items: ListItem[]
  /** The first line that is nested beyond `MAX_NESTING`. */
  readonly tooDeepAt: number | undefined
  readonly #references = {}

  constructor(text: string) {
    const unified = text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text
    const lines = text.endsWith('\n') ? unified : `${unified}\n`
    const body = withoutFrontMatter(lines)
    const found = parsePlainBlocks(body) ?? loadFullParser().parseAnyBlocks(body, this.#references)
    this.blocks = found.blocks
    this.items = found.items
    this.tooDeepAt = found.tooDeepAt
  }

  /** The words and links of a block for which `isText` holds. */
  inline(block: Block): Inline {
    block.parsed ??= parseInline(block.content, block.line, this.#references)
    return block.parsed
  }
}

/** The words and links of Markdown that has no blocks, such as a definition. */
export function parseInline(content: string, line = 1, references = {}): Inline {
  return (
    parsePlainInline(content, line) ?? loadFullParser().parseAnyInline(content, line, references)
  )
}

/** Loading it takes longer than most commands do, and plain Markdown does not need it. */
function loadFullParser(): typeof import('./full-parser.ts') {
  return require('./full-parser.ts')
}

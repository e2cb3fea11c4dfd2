import markdownIt, { type Options, type Token } from 'markdown-it'
import { withoutFrontMatter } from './front-matter.ts'
import { type Inline, inlineOf } from './inline.ts'

/** A quote takes one level and a list two. The parser skips whatever lies deeper. */
export const MAX_NESTING = 40

// The option is documented, but missing from the parser's types.
const parser = markdownIt('commonmark', { maxNesting: MAX_NESTING } as Options).enable('table')
// Nothing is rendered, so a link's target is wanted as it was written.
parser.normalizeLink = (target) => target
// Inline tokens have no place of their own, and a finding needs its line.
parser.inline.State = class extends parser.inline.State {
  override push(type: string, tag: string, nesting: Token['nesting']): Token {
    const token = super.push(type, tag, nesting)
    token.meta = this.pos
    return token
  }
}

const INLINE_MARKUP = /[[`<\\&*_]/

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
  /** For a fence: its opening marks. */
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

const KIND_OF_TOKEN = new Map<string, Block['kind']>(
  Object.entries({
    heading_open: 'heading',
    paragraph_open: 'paragraph',
    th_open: 'cell',
    td_open: 'cell',
    fence: 'fence',
    code_block: 'code',
    html_block: 'html',
  } as const),
)

const NONE: never[] = []

const CONTAINERS = new Set(['list_item_open', 'blockquote_open'])

/** Whether the block holds words, and not code or HTML. */
export function isText({ kind }: Block): boolean {
  return kind === 'paragraph' || kind === 'heading' || kind === 'cell'
}

/** A reading parsed into blocks. Inline parsing costs twice as much, so it is done on request. */
export class Markdown {
  readonly blocks: Block[] = []
  readonly items: ListItem[] = []
  /** The first line that is nested beyond `MAX_NESTING`. */
  readonly tooDeepAt: number | undefined
  readonly #references = {}

  constructor(text: string) {
    const tokens: Token[] = []
    const lines = `${text.replace(/\r\n?/g, '\n')}${text.endsWith('\n') ? '' : '\n'}`
    const body = withoutFrontMatter(lines)
    parser.block.parse(body, parser, this.#references, tokens)

    let item: ListItem | undefined
    let line = 1
    let endLine = 1
    for (let index = 0; index < tokens.length; index++) {
      const token = tokens[index] as Token
      // A table's cells have no lines of their own, and keep those of their row.
      if (token.map) {
        line = token.map[0] + 1
        endLine = token.map[1] + 1
      }
      if (token.type === 'list_item_close') item = item?.parent
      if (token.type === 'list_item_open') {
        item = { line, endLine, parent: item }
        this.items.push(item)
      }
      if (token.level >= MAX_NESTING - 1 && CONTAINERS.has(token.type)) this.tooDeepAt ??= line
      const kind = KIND_OF_TOKEN.get(token.type)
      if (!kind) continue
      const { content } = token.nesting === 0 ? token : (tokens[index + 1] as Token)
      const level = kind === 'heading' ? Number(token.tag[1]) : 0
      const info = token.info.trim()
      const block = {
        kind,
        content,
        line,
        endLine,
        level,
        info,
        marks: token.markup,
        item,
        parsed: undefined,
      }
      if (item) item.first ??= block
      this.blocks.push(block)
    }
  }

  /** The words and links of a block for which `isText` holds. */
  inline(block: Block): Inline {
    block.parsed ??= parseInline(block.content, block.line, this.#references)
    return block.parsed
  }
}

/** The words and links of Markdown that has no blocks, such as a definition. */
export function parseInline(content: string, line = 1, references = {}): Inline {
  if (!INLINE_MARKUP.test(content))
    return { text: content, prose: content, links: NONE, images: NONE, tagLines: NONE }
  const tokens: Token[] = []
  parser.inline.parse(content, parser, references, tokens)
  return inlineOf(tokens, content, line)
}

/** Parses any CommonMark, with tables. */
import markdownIt, { type Options, type Token } from 'markdown-it'
import { type Block, type Blocks, createBlock, type ListItem, MAX_NESTING } from './blocks.ts'
import { type Inline, inlineOf } from './inline.ts'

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

const CONTAINERS = new Set(['list_item_open', 'blockquote_open'])

/** Adds the link reference definitions to `references`. */
export function parseAnyBlocks(body: string, references: object): Blocks {
  const found: Blocks = { blocks: [], items: [] }
  const tokens: Token[] = []
  parser.block.parse(body, parser, references, tokens)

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
      found.items.push(item)
    }
    if (token.level >= MAX_NESTING - 1 && CONTAINERS.has(token.type)) found.tooDeepAt ??= line
    const kind = KIND_OF_TOKEN.get(token.type)
    if (!kind) continue
    const { content } = token.nesting === 0 ? token : (tokens[index + 1] as Token)
    const block = createBlock(kind, content, line, endLine, item)
    if (kind === 'heading') block.level = Number(token.tag[1])
    block.info = token.info.trim()
    block.marks = token.markup
    found.blocks.push(block)
  }
  return found
}

export function parseAnyInline(content: string, line: number, references: object): Inline {
  const tokens: Token[] = []
  parser.inline.parse(content, parser, references, tokens)
  return inlineOf(tokens, content, line)
}

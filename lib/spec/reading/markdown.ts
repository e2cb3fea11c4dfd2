import markdownIt, { type Env, type Token } from 'markdown-it'

const parser = markdownIt('commonmark').enable('table')
const FRONT_MATTER = /^---[ \t]*\n(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?=\n|$)/

/** A reading parsed into blocks. Inline parsing costs twice as much, so it is done on request. */
export class Markdown {
  readonly blocks: Token[] = []
  readonly #references: Env = {}

  constructor(text: string) {
    const body = text.replace(FRONT_MATTER, (matter) => matter.replace(/.+/g, ''))
    parser.block.parse(body, parser, this.#references, this.blocks)
  }

  /** The spans of a block of type `inline`: its text, code, links and tags. */
  spans(block: Token): Token[] {
    if (!block.children?.length) {
      block.children = []
      parser.inline.parse(block.content, parser, this.#references, block.children)
    }
    return block.children
  }
}

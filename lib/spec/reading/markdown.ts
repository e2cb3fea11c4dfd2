import markdownIt, { type Token } from 'markdown-it'

const parser = markdownIt('commonmark').enable('table')
// Nothing is rendered, so a link's target is wanted as it was written.
parser.normalizeLink = (target) => target

const FRONT_MATTER = /^---[ \t]*\n(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?=\n|$)/

/** A reading parsed into blocks. Inline parsing costs twice as much, so it is done on request. */
export class Markdown {
  readonly blocks: Token[] = []
  readonly #references = {}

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

  /** The target of each link. */
  links(): string[] {
    return this.blocks
      .filter(({ type, content }) => type === 'inline' && content.includes(']'))
      .flatMap((block) => this.spans(block))
      .filter(({ type }) => type === 'link_open')
      .map((link) => String(link.attrGet('href')))
  }
}

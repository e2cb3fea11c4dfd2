/**
 * Converts a page of man/ to roff. marked-man and remark-man are not used because they break our tables:
 * the first puts link macros in cells, which mandoc rejects, and the second never wraps a cell.
 */
import MarkdownIt, { type Token } from 'markdown-it'
import { escapeRoff, fillLines, type PageNames, textLine, wordsOf } from './inline.ts'
import { renderTable } from './table.ts'

/** A block of Markdown, with the blocks inside it. */
interface Block {
  token: Token
  children: Block[]
}

interface Context {
  pages: PageNames
  section: string
}

/** That of the release, not of the build, so that every build gives the same bytes. */
const DATE = '2026-12-25'

const RENDERERS: Record<string, (block: Block, context: Context) => string[]> = {
  heading_open: renderHeading,
  paragraph_open: (block, { pages }) => ['.PP', ...fillLines(wordsOf(inlineOf(block), pages))],
  bullet_list_open: renderList,
  ordered_list_open: renderList,
  fence: ({ token }, { section }) =>
    section === 'SYNOPSIS' ? renderSynopsis(token.content) : renderExample(token.content, section),
  table_open: ({ children }, { pages }) => {
    const rows = children.flatMap((group) => group.children)
    return renderTable(
      rows.map((row) => row.children.map((cell) => wordsOf(inlineOf(cell), pages))),
    )
  },
}

/** A page of man/ as man(7) source. Markdown that has no roff here is an error. */
export function renderRoff(markdown: string, version: string, pages: PageNames): string {
  const [title, ...blocks] = nestBlocks(new MarkdownIt().parse(markdown, {}))
  const [name = '', section] = title?.children[0]?.token.content.split(/[()]/) ?? []
  const lines = [
    // This has `man` run tbl.
    `'\\" t`,
    `.TH ${escapeRoff(name.toUpperCase())} ${section} ${DATE} "Concorde ${version}" Concorde`,
    // No hyphenation, also after a table, and a ragged margin: flags and paths stay as typed.
    '.nr HY 0',
    '.nh',
    '.ad l',
    ...render(blocks, { pages, section: '' }),
  ]
  // A heading begins a paragraph itself.
  return `${lines.join('\n').replace(/^(\.S[HS] .*)\n\.PP$/gm, '$1')}\n`
}

function nestBlocks(tokens: Token[]): Block[] {
  const levels: Block[][] = [[]]
  for (const token of tokens) {
    const block = { token, children: [] }
    if (token.nesting === -1) levels.pop()
    else levels.at(-1)?.push(block)
    if (token.nesting === 1) levels.push(block.children)
  }
  return levels[0] ?? []
}

function render(blocks: Block[], context: Context): string[] {
  return blocks.flatMap((block) => {
    const renderer = RENDERERS[block.token.type]
    if (!renderer) throw new Error(`Markdown's "${block.token.type}" has no roff`)
    return renderer(block, context)
  })
}

function inlineOf(block: Block | undefined): Token[] {
  return block?.children[0]?.token.children ?? []
}

function renderHeading(block: Block, context: Context): string[] {
  const text = inlineOf(block)
    .map(({ content }) => content)
    .join('')
  if (block.token.tag !== 'h2') return [`.SS ${escapeRoff(text)}`]
  context.section = text
  return [`.SH ${escapeRoff(text)}`]
}

function renderList({ children: items }: Block, context: Context): string[] {
  return items.flatMap(({ token, children: [first, ...rest] }) => {
    const { opening, text } = itemOpening(token, inlineOf(first), context.pages)
    const more = rest.length > 0 ? ['.RS', ...render(rest, context), '.RE'] : []
    return [...opening, ...fillLines(wordsOf(text, context.pages)), ...more]
  })
}

/** An item whose first line is code and ends with a colon defines that term. */
function itemOpening(item: Token, text: Token[], pages: PageNames) {
  const end = text.findIndex(({ type }) => type === 'softbreak')
  if (text[0]?.type !== 'code_inline' || text[end - 1]?.content !== ':') {
    return { opening: [item.info ? `.IP ${item.info}. 4` : '.IP \\(bu 2'], text }
  }
  const term = fillLines(wordsOf(text.slice(0, end - 1), pages))
  // The term must be one line, which `\c` carries on.
  return { opening: ['.TP 4', term.join(' \\c\n')], text: text.slice(end + 1) }
}

/** Each form is filled anew, with a hanging indent, and never broken within a flag. */
function renderSynopsis(code: string): string[] {
  return code
    .trim()
    .split(/\n(?! )/)
    .flatMap((form) => {
      const pieces = form.match(/\[[^\]]*\]\S*|--\S+ [A-Z]\S*|\S+/g) ?? []
      const words = pieces.map((piece) => ({
        roff: escapeRoff(piece).replaceAll(' ', '\\ '),
        width: piece.length,
      }))
      return ['.HP 4', ...fillLines(words)]
    })
}

function renderExample(code: string, section: string): string[] {
  const lines = code.trimEnd().split('\n')
  const text = ['.EX', ...lines.map((line) => textLine(escapeRoff(line))), '.EE']
  return section === 'EXAMPLES' ? ['.PP', ...text] : ['.PP', '.RS 2', ...text, '.RE']
}

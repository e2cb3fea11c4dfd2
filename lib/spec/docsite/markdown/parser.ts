import markdownIt, { type Options, type Token } from 'markdown-it'
import { MAX_NESTING } from '../../reading/markdown.ts'
import { escapeHtml, Html } from '../html/html.ts'
import { resolveLink } from '../site/links.ts'
import type { RenderContext } from './context.ts'
import { opensWithHtml, sanitizeHtml } from './sanitize.ts'

const OBLIGATION = /\b(?:SHALL|MUST|SHOULD)(?: NOT)?\b|\bMAY\b/g

// The nesting option is documented, but missing from the parser's types.
const options = { html: true, linkify: true, maxNesting: MAX_NESTING } as Options
export const parser = markdownIt(options)
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false })

parser.core.ruler.after('block', 'tags-as-text', (state) => {
  state.tokens = reparseFalseHtmlBlocks(state.tokens, state.env)
})

const { rules } = parser.renderer
const contentAt = (tokens: Token[], index: number) => tokens[index]?.content ?? ''

rules.html_inline = (tokens, index, _, context) => sanitizeHtml(contentAt(tokens, index), context)
rules.html_block = rules.html_inline
rules.rendered = contentAt
rules.text = (tokens, index) =>
  escapeHtml(contentAt(tokens, index)).replace(OBLIGATION, '<b class="keyword">$&</b>')

rules.link_open = (tokens, index, _, { site, reading }: RenderContext, renderer) => {
  const token = tokens[index] as Token
  const { href = '', ...written } = Object.fromEntries(token.attrs ?? [])
  token.attrs = Object.entries({ ...resolveLink(site, reading.path, href), ...written })
  return renderer.renderToken(tokens, index, options)
}

rules.image = (tokens, index, _, context: RenderContext, renderer) => {
  const token = tokens[index] as Token
  const alt = renderer.renderInlineAsText(token.children ?? [], options, context)
  const { href } = resolveLink(context.site, context.reading.path, token.attrGet('src') ?? '')
  if (href === undefined) return escapeHtml(alt)
  token.attrSet('src', href)
  token.attrSet('alt', alt)
  return renderer.renderToken(tokens, index, options)
}

export function renderTokens(tokens: Token[], context: RenderContext): Html {
  return new Html(parser.renderer.render(tokens, parser.options, context))
}

export function renderInline(markdown: string, context: RenderContext): Html {
  return new Html(parser.renderInline(markdown, context))
}

/** Turns a token into finished markup. */
export function replaceToken(token: Token, markup: Html): void {
  Object.assign(token, { type: 'rendered', content: markup.text })
}

/**
 * The parser treats a line that starts with `<task>` or `<script>`, and the Markdown after it, as HTML.
 * This parses it again.
 */
function reparseFalseHtmlBlocks(tokens: Token[], context: RenderContext, depth = 0): Token[] {
  // Each level parses the remaining text again, so the depth is limited. Deeper text is escaped, but
  // not rendered as Markdown.
  if (depth > MAX_NESTING) return tokens
  return tokens.flatMap((token) => {
    if (token.type !== 'html_block' || opensWithHtml(token.content, context)) return token
    const parsed: Token[] = []
    parser.block.parse(`\\${token.content.trimStart()}`, parser, context, parsed)
    const [first = 0] = token.map ?? []
    for (const each of parsed) each.map &&= [each.map[0] + first, each.map[1] + first]
    return reparseFalseHtmlBlocks(parsed, context, depth + 1)
  })
}

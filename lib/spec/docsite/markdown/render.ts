import type { Token } from 'markdown-it'
import { withoutHeadingId } from '../../reading/anchors.ts'
import { withoutFrontMatter } from '../../reading/front-matter.ts'
import { parseInline } from '../../reading/markdown.ts'
import type { SpecPromise } from '../../reading/promises.ts'
import { byline, type Content, type Html, heading, html, tag } from '../html/html.ts'
import type { RenderContext } from './context.ts'
import { renderFence } from './fences.ts'
import { parser, renderInline, renderTokens, replaceToken } from './parser.ts'
import { scenarioEvidence, statusTag } from './scenario.ts'

const STEP = /^(?:GIVEN|WHEN|THEN|AND|BUT)\b/i
const PURPOSE = /^purpose\b/i

/** Renders a document's title, which defaults to `fallbackTitle`, its opening with the purpose, and the rest. */
export async function renderDocument(context: RenderContext, fallbackTitle: string) {
  const { reading, ids } = context
  const tokens = parser.parse(withoutFrontMatter(reading.text), context)
  const promises = new Map(reading.promises.map((promise) => [promise.block.line, promise]))
  const declared = new Set<string>()
  for (const { id } of [...reading.anchors, ...reading.promises]) ids.reserve(id)
  const titleAt = tokens.findIndex(({ type, tag }) => type === 'heading_open' && tag === 'h1')
  const ownTitle = titleAt < 0 && heading(1, ids.create(fallbackTitle), fallbackTitle)
  const sectionAt = tokens.findIndex(
    ({ type, level }, index) =>
      index > titleAt &&
      type === 'heading_open' &&
      level === 0 &&
      !PURPOSE.test(tokens[index + 1]?.content ?? ''),
  )
  const restAt = sectionAt < 0 ? tokens.length : sectionAt

  let isInScenario = false
  for (const [index, token] of tokens.entries()) {
    const promise = promises.get((token.map?.[0] ?? 0) + 1)
    if (token.type === 'fence' || token.type === 'code_block') {
      replaceToken(token, await renderFence(token, promise, context))
    } else if (token.type === 'heading_open') {
      isInScenario = promise?.kind === 'scenario'
      const [words, close] = tokens.slice(index + 1, index + 3) as [Token, Token]
      replaceToken(token, renderHeading(token, words.content, promise, context, declared))
      for (const rest of [words, close]) replaceToken(rest, html``)
    } else if (isInScenario) {
      markStep(token, tokens[index - 2])
    }
  }
  const title: Content = [ownTitle, renderTokens(tokens.slice(0, titleAt + 1), context)]
  const opening = renderTokens(tokens.slice(titleAt + 1, restAt), context)
  return { title, opening, rest: renderTokens(tokens.slice(restAt), context) }
}

function renderHeading(
  { tag: element }: Token,
  content: string,
  promise: SpecPromise | undefined,
  context: RenderContext,
  declared: Set<string>,
): Html {
  const level = Number(element[1])
  const words = withoutHeadingId(content)
  const explicit = content.slice(words.length).trim().slice(2, -1)
  const named = promise?.id ?? explicit
  // Invalid Specs may declare an id twice.
  const isFirst = named !== '' && !declared.has(named)
  const id = isFirst ? named : context.ids.create(parseInline(words).text)
  declared.add(id)
  if (!promise) return heading(level, id, renderInline(words, context))
  const scenario = context.site.scenarios.get(promise.id)
  return html`${[
    explicit !== '' && explicit !== id && html`<a id="${explicit}"></a>`,
    heading(level, id, renderInline(promise.title || promise.id, context)),
    byline(tag(promise.kind, promise.kind), promise.id, scenario && statusTag(scenario.status)),
    scenario && scenarioEvidence(context.site, scenario),
  ]}`
}

function markStep(token: Token, container: Token | undefined): void {
  if (token.type.endsWith('_list_open')) token.attrSet('class', 'steps')
  const first = token.children?.[0]
  if (container?.type !== 'list_item_open' || first?.type !== 'text') return
  const [keyword] = STEP.exec(first.content) ?? []
  if (!keyword) return
  const rest = first.content.slice(keyword.length)
  replaceToken(first, html`<b class="keyword step">${keyword}</b>${rest}`)
}

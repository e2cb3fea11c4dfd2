import { unescapeAll } from 'markdown-it/lib/common/utils.mjs'
import { FilterXSS } from 'xss'
import type { Reading } from '../../reading/reading.ts'
import { escapeHtml } from '../html/html.ts'
import { resolveLink } from '../site/links.ts'
import type { RenderContext } from './context.ts'

const EMPTY = new Set(['br', 'hr', 'img'])
const PAIRED = new Set(
  `a abbr b blockquote code dd del details div dl dt em h1 h2 h3 h4 h5 h6 i ins kbd li mark ol p pre
  s small span strong sub summary sup table tbody td th thead tr u ul`.split(/\s+/),
)
const PLAIN_ATTRIBUTES = new Set(
  'id name title alt width height align open colspan rowspan'.split(' '),
)

const CODE = /```.*?```|`[^`\n]*`/gs
const TAG = /(?<=<)(?:[a-z0-9]+(?=[\s>])|\/[a-z0-9]+(?=\s*>))/g
/** The library takes quadratic time in the number of spaces in a tag. */
const MOST_WORDS_IN_A_TAG = 500

const filters = new WeakMap<RenderContext, FilterXSS>()

/** Keeps harmless HTML and drops comments. Anything else, such as `<task>` or `<script>`, is shown as text. */
export function sanitizeHtml(markup: string, context: RenderContext): string {
  const filter = filters.get(context) ?? createFilter(context)
  filters.set(context, filter)
  // An unmatched </div> would close an element of the layout, which has no <section> around a page.
  return filter.process(escapeUnclosedComments(markup)).replace(/(?<=<\/?)div\b/g, 'section')
}

function createFilter(context: RenderContext): FilterXSS {
  return new FilterXSS({
    allowList: Object.fromEntries([...EMPTY, ...PAIRED].map((name) => [name, []])),
    css: false,
    onTag: (name, tag) =>
      isElement(name, context) && tag.split(/\s/).length <= MOST_WORDS_IN_A_TAG
        ? undefined
        : escapeHtml(tag),
    onIgnoreTagAttr: (_, name, value) =>
      Object.entries(safeAttributes(name, unescapeAll(value), context))
        .map(([key, text]) => `${key}="${escapeHtml(text)}"`)
        .join(' '),
  })
}

/** The library would drop all the text after a `<!--` that nothing closes. */
function escapeUnclosedComments(markup: string): string {
  const lastEnd = markup.lastIndexOf('-->')
  return markup.replace(/<!--/g, (opening, at) =>
    at + opening.length <= lastEnd ? opening : '&lt;!--',
  )
}

/** Whether an HTML block starts with a comment or with a tag that is allowed. */
export function opensWithHtml(block: string, context: RenderContext): boolean {
  const [opening, name] = /^\s*<(?:\/?([a-z][a-z0-9]*)[\s/>]|!--.*?-->)/is.exec(block) ?? []
  return name === undefined ? opening !== undefined : isElement(name.toLowerCase(), context)
}

/** A `<summary>` or `<code>` that nothing closes is a placeholder in prose. */
function isElement(name: string, { reading }: RenderContext): boolean {
  if (!PAIRED.has(name)) return EMPTY.has(name)
  const tags = tagsIn(reading)
  return tags.has(name) && tags.has(`/${name}`)
}

const tagsByReading = new WeakMap<Reading, Set<string>>()

/** The tags outside code, as `b` and `/b`. */
function tagsIn(reading: Reading): Set<string> {
  const tags =
    tagsByReading.get(reading) ?? new Set(reading.text.replace(CODE, '').toLowerCase().match(TAG))
  tagsByReading.set(reading, tags)
  return tags
}

/** What is published for one written attribute. `resolveLink` drops an address with an unsafe scheme. */
function safeAttributes(
  name: string,
  value: string,
  { site, reading, ids }: RenderContext,
): Record<string, string> {
  if (name === 'href') return resolveLink(site, reading.path, value)
  if (name === 'src') return { src: resolveLink(site, reading.path, value).href ?? '' }
  if (name === 'id') ids.reserve(value)
  return PLAIN_ATTRIBUTES.has(name) ? { [name]: value } : {}
}

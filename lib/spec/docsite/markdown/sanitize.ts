import { unescapeAll } from 'markdown-it/lib/common/utils.mjs'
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

const MARKUP =
  /<!--.*?(?:-->|$)|<(\/?)([a-z][a-z0-9]*)((?:\s(?:[^<>"']|"[^"]*"|'[^']*')*)?)\/?>|[<>]/gis
const CODE = /```.*?```|`[^`\n]*`/gs
const TAG = /(?<=<)(?:[a-z0-9]+(?=[\s>])|\/[a-z0-9]+(?=\s*>))/g
const ATTRIBUTE = /([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?/g

/** Keeps harmless HTML and drops comments. Anything else, such as `<task>` or `<script>`, is text. */
export function sanitizeHtml(markup: string, context: RenderContext): string {
  return markup.replace(MARKUP, (whole, slash: string, written?: string, attributes = '') => {
    if (whole.startsWith('<!--')) {
      const isClosed = whole.slice('<!--'.length).endsWith('-->')
      return isClosed ? '' : sanitizeHtml(whole.replaceAll('<!--', '&lt;!--'), context)
    }
    const name = written?.toLowerCase()
    if (!name || !isElement(name, context)) return escapeHtml(whole)
    // A stray </div> would close an element of the theme, which has no <section> around a page.
    const element = name === 'div' ? 'section' : name
    return slash ? `</${element}>` : `<${element}${safeAttributes(attributes, context)}>`
  })
}

/** Whether a block that the parser took for HTML opens with any that is kept. */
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

function safeAttributes(written: string, { site, reading, ids }: RenderContext): string {
  const kept: Record<string, string> = {}
  for (const [, key = '', double, single, bare] of written.matchAll(ATTRIBUTE)) {
    const name = key.toLowerCase()
    const value = unescapeAll(double ?? single ?? bare ?? '')
    if (PLAIN_ATTRIBUTES.has(name)) kept[name] = value
    if (name === 'id') ids.add(value)
    if (name === 'href') Object.assign(kept, resolveLink(site, reading.path, value))
    if (name === 'src') kept.src = resolveLink(site, reading.path, value).href ?? ''
  }
  return Object.entries(kept)
    .map(([name, value]) => ` ${name}="${escapeHtml(value)}"`)
    .join('')
}

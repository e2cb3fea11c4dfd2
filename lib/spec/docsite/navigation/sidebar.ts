/** A sidebar shows only the part of the tree around its page. The whole tree on each page would make the site quadratic. */
import { type Content, html } from '../html/html.ts'
import { statusClass } from '../markdown/scenario.ts'
import { pageUrl } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import type { Place } from './places.ts'
import type { Item, Tab } from './tabs.ts'

const MOST_LEVELS = 6
const MOST_IN_A_LIST = 30

interface View {
  site: Publication
  tab: Tab
  current: Item
  /** The place of the page and those above it, by the list that holds each. */
  way: Map<Item[], Place>
}

export function renderSidebar(site: Publication, place: Place): Content {
  const { tab, item: current } = place
  const way = new Map<Item[], Place>()
  let top = place
  for (let each: Place | undefined = place; each && way.size < MOST_LEVELS; each = each.parent) {
    way.set(each.siblings, each)
    top = each
  }
  const view = { site, tab, current, way }
  return [renderList(view, tab.overviews), renderList(view, top.parent ? top.siblings : tab.items)]
}

function renderList(view: View, items: Item[], parent?: Item): Content {
  if (items.length === 0) return false
  const middle = view.way.get(items)?.index ?? 0
  const start = Math.max(0, Math.min(middle - MOST_IN_A_LIST / 2, items.length - MOST_IN_A_LIST))
  const end = start + MOST_IN_A_LIST
  // Promises are all on their document's page, and everything else is on the tab's contents page.
  const fullList = pageUrl(
    view.site,
    parent?.isDocumentOfModule ? parent.path : view.tab.contents.path,
  )
  const more = (amount: number) =>
    amount > 0 && html`<li><a class="more" href="${fullList}">${amount} more…</a></li>`
  const shown = items.filter(
    // However many Modules come first, the current Module's documents are shown.
    (item, index) =>
      (index >= start && index < end) || (parent === view.current && item.isDocumentOfModule),
  )
  const rows = shown.map((item) => renderItem(view, item, isOpen(view, items, item, parent)))
  return html`<ul>${more(start)}${rows}${more(items.length - start - shown.length)}</ul>`
}

function isOpen({ tab, way, current }: View, siblings: Item[], item: Item, parent?: Item): boolean {
  if (way.get(siblings)?.item === item) return true
  return item.isDocumentOfModule
    ? parent === current
    : siblings === tab.items && siblings.length === 1
}

function renderItem(view: View, item: Item, isOpen: boolean): Content {
  const { text, path, promise = '', items, isDocumentOfModule } = item
  const status = view.site.scenarios.get(promise)?.status
  const kinds = [
    items.length > 0 && !isOpen && 'closed',
    isDocumentOfModule && 'document',
    promise && 'promise',
    status && statusClass(status),
  ].filter(Boolean)
  const attributes = [
    kinds.length > 0 && html` class="${kinds.join(' ')}"`,
    status && html` title="${status}"`,
    item === view.current && html` aria-current="page"`,
  ]
  const below = isOpen && renderList(view, items, item)
  return html`<li><a href="${pageUrl(view.site, path, promise)}"${attributes}>${text}</a>${below}</li>\n`
}

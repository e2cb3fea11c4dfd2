import { count } from '../../../base/text/text.ts'
import { type Content, heading, html, list } from '../html/html.ts'
import type { Item, Tab } from '../navigation/tabs.ts'
import { pageUrl } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import type { Page } from './page.ts'
import { statusCounts } from './scenarios.ts'

/** A tab's whole tree. Every other page shows only the part around itself. */
export function renderContentsPage(site: Publication, { contents, items }: Tab): Page {
  const body = html`${heading(1, 'contents', contents.text)}<section class="tree">${tree(site, items)}</section>`
  return { path: contents.path, title: contents.text, body }
}

function tree(site: Publication, items: Item[]): Content {
  return list(
    items
      .filter(({ isDocumentOfModule }) => !isDocumentOfModule)
      .map((item) => [
        html`<a href="${pageUrl(site, item.path)}">${item.text}</a>`,
        moduleNote(site, item),
        tree(site, item.items),
      ]),
  )
}

function moduleNote(site: Publication, { module, items }: Item): Content {
  if (module === undefined) return false
  const promises = items.flatMap((item) => (item.isDocumentOfModule ? item.items : []))
  const scenarios = statusCounts(site.scenariosByModule.get(module) ?? [])
  return html` <span class="note">${count(promises.length, 'promise')}</span> ${scenarios}`
}

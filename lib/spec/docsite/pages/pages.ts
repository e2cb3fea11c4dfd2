import { heading, html, list } from '../html/html.ts'
import { PageIds } from '../html/ids.ts'
import { renderDocument } from '../markdown/render.ts'
import type { Collection } from '../site/collections.ts'
import { pageUrl } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import { frontPageOf } from '../site/routes.ts'
import { renderGlossaryPage } from './glossary.ts'
import type { Page } from './page.ts'
import { renderSpecPage } from './spec.ts'
import { readingAt, titleOf } from './titles.ts'

/** One after another, since D2 draws one diagram at a time. */
export async function* renderPages(site: Publication): AsyncGenerator<Page> {
  const { documents, glossary } = site.specs
  for (const collection of site.collections) {
    if (!frontPageOf(collection.folder, collection.documents))
      yield renderContentsPage(site, collection)
    for (const path of collection.documents) yield renderPlainPage(site, path)
  }
  for (const document of documents.values()) yield renderSpecPage(site, document)
  if (glossary) yield renderGlossaryPage(site, glossary)
}

async function renderPlainPage(site: Publication, path: string): Promise<Page> {
  const title = titleOf(site, path)
  const parts = await renderDocument(
    { site, reading: readingAt(site, path), ids: new PageIds() },
    title,
  )
  return { path, title, body: html`${parts.title}${parts.body}` }
}

/** The front page of a collection that has no README. */
function renderContentsPage(site: Publication, { folder, label, documents }: Collection): Page {
  const links = documents.map(
    (path) => html`<a href="${pageUrl(site, path)}">${titleOf(site, path)}</a>`,
  )
  return { path: folder, title: label, body: html`${heading(1, 'contents', label)}${list(links)}` }
}

import { heading, html, list } from '../html/html.ts'
import { renderDocument } from '../markdown/render.ts'
import type { Collection } from '../site/collections.ts'
import { pageUrl } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import { frontPageOf } from '../site/routes.ts'
import { glossaryPage } from './glossary.ts'
import type { Page } from './page.ts'
import { specPage } from './spec.ts'
import { readingAt, titleOf } from './titles.ts'

/** One after another, since D2 draws one diagram at a time. */
export async function* pagesOf(site: Publication): AsyncGenerator<Page> {
  const { documents, glossary } = site.specs
  for (const collection of site.collections) {
    if (!frontPageOf(collection.folder, collection.documents)) yield contentsPage(site, collection)
    for (const path of collection.documents) yield plainPage(site, path)
  }
  for (const document of documents.values()) yield specPage(site, document)
  if (glossary) yield glossaryPage(site, glossary)
}

async function plainPage(site: Publication, path: string): Promise<Page> {
  const title = titleOf(site, path)
  const parts = await renderDocument(
    { site, reading: readingAt(site, path), ids: new Set() },
    title,
  )
  return { path, title, body: html`${parts.title}${parts.body}` }
}

/** The front page of a collection that has no README. */
function contentsPage(site: Publication, { folder, label, documents }: Collection): Page {
  const links = documents.map(
    (path) => html`<a href="${pageUrl(site, path)}">${titleOf(site, path)}</a>`,
  )
  return { path: folder, title: label, body: html`${heading(1, 'contents', label)}${list(links)}` }
}

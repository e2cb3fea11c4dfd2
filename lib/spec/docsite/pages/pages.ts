import { html } from '../html/html.ts'
import { PageIds } from '../html/ids.ts'
import { renderDocument } from '../markdown/render.ts'
import type { Tab } from '../navigation/tabs.ts'
import { onPage, type Publication } from '../site/publication.ts'
import { SCENARIOS_PAGE } from '../site/routes.ts'
import { readingAt, titleOf } from '../site/titles.ts'
import { renderContentsPage } from './contents.ts'
import { renderGlossaryPage } from './glossary.ts'
import type { Page } from './page.ts'
import { renderScenariosPage } from './scenarios.ts'
import { renderSpecPage } from './spec.ts'

/** One after another, since D2 draws one diagram at a time, and so that no page stays in memory. */
export async function* renderPages(site: Publication, tabs: Tab[]): AsyncGenerator<Page> {
  const { documents, glossary } = site.specs
  for (const path of site.collections.flatMap((collection) => collection.documents))
    yield renderPlainPage(onPage(site, path), path)
  for (const document of documents.values())
    yield renderSpecPage(onPage(site, document.path), document)
  if (glossary) yield renderGlossaryPage(onPage(site, glossary.path), glossary)
  yield renderScenariosPage(onPage(site, SCENARIOS_PAGE))
  for (const tab of tabs) yield renderContentsPage(onPage(site, tab.contents.path), tab)
}

async function renderPlainPage(site: Publication, path: string): Promise<Page> {
  const title = titleOf(site, path)
  const parts = await renderDocument(
    { site, reading: readingAt(site, path), ids: new PageIds() },
    title,
  )
  const body = html`${parts.title}${parts.opening}${parts.rest}`
  return { path, title, body, searched: body }
}

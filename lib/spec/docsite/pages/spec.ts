import type { SpecDocument } from '../../load/model.ts'
import { requireModule } from '../../load/specs.ts'
import { byline, type Content, Html, html, joined, tag } from '../html/html.ts'
import { PageIds } from '../html/ids.ts'
import type { RenderContext } from '../markdown/context.ts'
import { renderDocument } from '../markdown/render.ts'
import { nodeLink } from '../site/links.ts'
import { pathFromRoot } from '../site/modules.ts'
import type { Publication } from '../site/publication.ts'
import { moduleDetails, moduleSummary } from './module.ts'
import type { Page } from './page.ts'
import { readingAt, titleOf } from './titles.ts'

/** Renders a Spec document with its breadcrumbs and, for a Module's entry, the Module's facts. */
export async function renderSpecPage(site: Publication, document: SpecDocument): Promise<Page> {
  const { path, id, owner, metadata } = document
  const module = requireModule(site.specs, owner)
  const isEntry = document === module.entry
  const title = isEntry ? module.block.title : titleOf(site, path)
  const context: RenderContext = { site, reading: readingAt(site, path), ids: new PageIds() }
  const reading = await renderDocument(context, title)
  const above = pathFromRoot(site.specs, isEntry ? module.parent : owner)
  const trail = joined(
    above.map((each) => nodeLink(site, each.id)),
    ' › ',
  )
  const kind = isEntry ? 'Module' : `${metadata.value.document.role} document`
  const body = html`${[
    addAnchors(isEntry ? [owner, id] : [id], context),
    above.length > 0 && html`<p class="trail">${trail}</p>`,
    reading.title,
    byline(tag(kind), isEntry ? owner : id),
    isEntry && moduleSummary(site, module),
    addRealizationAnchors(reading.body, document, context),
    isEntry && moduleDetails(context, module),
  ]}`
  return { path, title, body }
}

/** If a realization's `meaning` anchor differs from its id, the id is added as a second anchor there. */
function addRealizationAnchors(
  body: Content,
  { metadata }: SpecDocument,
  context: RenderContext,
): Content {
  let { text } = html`${body}`
  for (const { id, meaning } of metadata.value.defines ?? []) {
    const explained = text.indexOf(html` id="${meaning.slice(1)}"`.text)
    const at = Math.max(0, text.lastIndexOf('<', explained))
    text = text.slice(0, at) + html`${addAnchors([id], context)}`.text + text.slice(at)
  }
  return new Html(text)
}

function addAnchors(wanted: string[], { ids }: RenderContext): Content {
  const missing = wanted.filter((id) => !ids.has(id))
  for (const id of missing) ids.reserve(id)
  return missing.map((id) => html`<a id="${id}"></a>`)
}

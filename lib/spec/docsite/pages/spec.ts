import type { SpecDocument } from '../../load/model.ts'
import { requireModule } from '../../load/specs.ts'
import { byline, type Content, Html, html, joined, tag } from '../html/html.ts'
import type { Source } from '../markdown/context.ts'
import { renderDocument } from '../markdown/render.ts'
import { nodeLink } from '../site/links.ts'
import { lineageOf } from '../site/modules.ts'
import type { Publication } from '../site/publication.ts'
import { moduleDetails, moduleSummary } from './module.ts'
import type { Page } from './page.ts'
import { readingAt, titleOf } from './titles.ts'

/** A Spec document's reading, with its place above it and, for an entry, the Module's facts. */
export async function specPage(site: Publication, document: SpecDocument): Promise<Page> {
  const { path, id, owner, metadata } = document
  const module = requireModule(site.specs, owner)
  const isEntry = document === module.entry
  const title = isEntry ? module.block.title : titleOf(site, path)
  const source: Source = { site, reading: readingAt(site, path), ids: new Set() }
  const reading = await renderDocument(source, title)
  const above = lineageOf(site.specs, isEntry ? module.parent : owner)
  const trail = joined(
    above.map((each) => nodeLink(site, each.id)),
    ' › ',
  )
  const kind = isEntry ? 'Module' : `${metadata.value.document.role} document`
  const body = html`${[
    anchors(isEntry ? [owner, id] : [id], source),
    above.length > 0 && html`<p class="trail">${trail}</p>`,
    reading.title,
    byline(tag(kind), isEntry ? owner : id),
    isEntry && moduleSummary(site, module),
    withRealizationAnchors(reading.body, document, source),
    isEntry && moduleDetails(source, module),
  ]}`
  return { path, title, body }
}

/** A realization whose `meaning` has another name gets its own id at the same place. */
function withRealizationAnchors(
  body: Content,
  { metadata }: SpecDocument,
  source: Source,
): Content {
  let { text } = html`${body}`
  for (const { id, meaning } of metadata.value.defines ?? []) {
    const explained = text.indexOf(html` id="${meaning.slice(1)}"`.text)
    const at = Math.max(0, text.lastIndexOf('<', explained))
    text = text.slice(0, at) + html`${anchors([id], source)}`.text + text.slice(at)
  }
  return new Html(text)
}

function anchors(wanted: string[], { ids }: Source): Content {
  const missing = wanted.filter((id) => !ids.has(id))
  for (const id of missing) ids.add(id)
  return missing.map((id) => html`<a id="${id}"></a>`)
}

import type { SpecDocument } from '../../load/model.ts'
import { requireModule } from '../../load/specs.ts'
import { byline, type Content, Html, html, joined, tag } from '../html/html.ts'
import { PageIds } from '../html/ids.ts'
import type { RenderContext } from '../markdown/context.ts'
import { renderDocument } from '../markdown/render.ts'
import { nodeLink } from '../site/links.ts'
import { pathFromRoot } from '../site/modules.ts'
import type { Publication } from '../site/publication.ts'
import { readingAt, titleOf } from '../site/titles.ts'
import { moduleDetails, moduleSummary } from './module.ts'
import type { Page } from './page.ts'
import { modulePromises } from './promises.ts'

const MOST_IN_TRAIL = 8

/** Renders a Spec document with its breadcrumbs and, for a Module's entry, the Module's facts and promises. */
export async function renderSpecPage(site: Publication, document: SpecDocument): Promise<Page> {
  const { path, id, owner, metadata } = document
  const module = requireModule(site.specs, owner)
  const isEntry = document === module.entry
  const title = isEntry ? module.block.title : titleOf(site, path)
  const context: RenderContext = { site, reading: readingAt(site, path), ids: new PageIds() }
  const reading = await renderDocument(context, title)
  const above = pathFromRoot(site.specs, isEntry ? module.parent : owner).slice(-MOST_IN_TRAIL)
  const trail = joined(
    above.map((each) => nodeLink(site, each.id)),
    ' › ',
  )
  const kind = isEntry ? 'Module' : `${metadata.value.document.role} document`
  const [opening, rest] = addRealizationAnchors([reading.opening, reading.rest], document, context)
  const body = html`${[
    addAnchors(isEntry ? [owner, id] : [id], context),
    above.length > 0 && html`<p class="trail">${trail}</p>`,
    reading.title,
    byline(tag(kind), isEntry ? owner : id),
    opening,
    isEntry && [moduleSummary(site, module), modulePromises(context, module)],
    rest,
    isEntry && moduleDetails(context, module),
  ]}`
  return { path, title, body, searched: html`${reading.title}${opening}${rest}` }
}

/** If a realization's `meaning` anchor differs from its id, the id is added as a second anchor there. */
function addRealizationAnchors(
  parts: Html[],
  { metadata }: SpecDocument,
  context: RenderContext,
): Html[] {
  const texts = parts.map(({ text }) => text)
  for (const { id, meaning } of metadata.value.defines ?? []) {
    const attribute = html` id="${meaning.slice(1)}"`.text
    const part = Math.max(
      0,
      texts.findIndex((text) => text.includes(attribute)),
    )
    const text = texts[part] ?? ''
    const at = Math.max(0, text.lastIndexOf('<', text.indexOf(attribute)))
    texts[part] = text.slice(0, at) + html`${addAnchors([id], context)}`.text + text.slice(at)
  }
  return texts.map((text) => new Html(text))
}

function addAnchors(wanted: string[], { ids }: RenderContext): Content {
  const missing = wanted.filter((id) => !ids.has(id))
  for (const id of missing) ids.reserve(id)
  return missing.map((id) => html`<a id="${id}"></a>`)
}

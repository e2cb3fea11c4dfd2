import type { SpecModule } from '../../load/model.ts'
import type { SpecPromise } from '../../reading/promises.ts'
import { type Content, heading, html, joined, tag } from '../html/html.ts'
import { PageIds } from '../html/ids.ts'
import type { RenderContext } from '../markdown/context.ts'
import { renderInline } from '../markdown/parser.ts'
import { statusTag } from '../markdown/scenario.ts'
import { nodeLink, pageUrl } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import { readingAt, titleOf } from '../site/titles.ts'

const KINDS = { requirement: 'Requirements', scenario: 'Scenarios', contract: 'Contracts' }

/** All that a Module promises, in short, with links to the documents that have the full text. */
export function modulePromises({ site, ids }: RenderContext, module: SpecModule): Content {
  const promises = module.documents.flatMap(({ path }) =>
    readingAt(site, path).promises.map((promise) => ({ path, promise })),
  )
  const groups = Object.entries(KINDS).map(([kind, title]) => {
    const rows = promises
      .filter(({ promise }) => promise.kind === kind)
      .map(({ path, promise }) => promiseRow(site, path, promise))
    return rows.length > 0 && html`<p class="kind">${title}</p><ul class="rows">${rows}</ul>\n`
  })
  const documents = module.documents
    .filter(({ metadata }) => metadata.value.document.role === 'implementation')
    .map(({ path }) => html`<a href="${pageUrl(site, path)}">${titleOf(site, path)}</a>`)
  return html`${heading(2, ids.create('module-promises'), 'Promises')}<section class="promises">${[
    promises.length === 0 &&
      html`<p class="note">None yet. Add one with <code>concorde promise add ${module.id}</code>.</p>`,
    documents.length > 0 && html`<p class="note">In full: ${joined(documents)}</p>`,
    groups,
  ]}</section>\n`
}

function promiseRow(site: Publication, path: string, promise: SpecPromise): Content {
  const { id, kind, body, contract } = promise
  const scenario = site.scenarios.get(id)
  const statement = kind === 'requirement' && body.find((block) => block.kind === 'paragraph')
  const context = { site, reading: readingAt(site, path), ids: new PageIds() }
  return html`<li>${[
    nodeLink(site, id),
    scenario && statusTag(scenario.status),
    statement && html`<p>${renderInline(statement.content, context)}</p>`,
    contract && [
      tag(`version ${contract.version}`),
      html`<p>${String(contract.semantics ?? '')}</p>`,
    ],
  ]}</li>\n`
}

import type { Concept } from '#schemas/glossary'
import type { LoadedGlossary } from '../../load/model.ts'
import { Reading } from '../../reading/reading.ts'
import { byline, type Content, facts, heading, html, joined, list, tag } from '../html/html.ts'
import { PageIds } from '../html/ids.ts'
import { renderInline } from '../markdown/parser.ts'
import { nodeLink, pageUrl } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import type { Page } from './page.ts'

export function renderGlossaryPage(site: Publication, { path, concepts }: LoadedGlossary): Page {
  const sorted = [...concepts.values()].sort((a, b) => a.title.localeCompare(b.title, 'en'))
  const body = html`${heading(1, 'glossary', 'Glossary')}
<p>Each term has one meaning in the whole project, and one Module that explains it.</p>
${sorted.map((concept) => conceptSection(site, path, concept))}`
  return { path, title: 'Glossary', body, searched: body }
}

function conceptSection(site: Publication, glossary: string, concept: Concept): Content {
  const { id, title, owner, definition, explanation, retired, supersedes } = concept
  const { narrows = [], relates = [], contrasts = [] } = concept
  const link = (target: string) => nodeLink(site, target)
  const [path = '', anchor] = explanation.split('#')
  const explainer = site.routes.has(path)
    ? html`<a href="${pageUrl(site, path, anchor)}">${site.nodes.get(owner)?.title ?? owner}</a>`
    : link(owner)
  const context = { site, reading: new Reading(glossary, definition), ids: new PageIds() }
  return [
    heading(2, id, title),
    byline(retired && tag('retired', 'caution'), id, html`<span>explained in ${explainer}</span>`),
    html`<p>${renderInline(definition, context)}</p>`,
    facts([
      ['Retired', retired?.reason],
      ['Use instead', supersedes && link(supersedes)],
      ['A kind of', joined(narrows.map(link))],
      ['Relates', list(relates.map(({ verb, target }) => [`${verb} `, link(target)]))],
      ['Differs from', list(contrasts.map(({ target, reason }) => [link(target), `: ${reason}`]))],
      ['Elsewhere', concept.external_conflict],
    ]),
  ]
}

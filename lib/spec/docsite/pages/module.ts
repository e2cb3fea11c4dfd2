import type { SpecModule } from '../../load/model.ts'
import { type Content, facts, heading, html, joined, list } from '../html/html.ts'
import type { RenderContext } from '../markdown/context.ts'
import { fileLink, nodeLink } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import { statusCounts } from './scenarios.ts'

const MOST_FILES_IN_SUMMARY = 4

/** The facts shown after a Module's purpose. */
export function moduleSummary(site: Publication, { id, block, bindings }: SpecModule): Content {
  const links = (ids: string[]) => joined(ids.map((each) => nodeLink(site, each)))
  const users = (site.users.get(id) ?? []).map(({ user }) => user.id)
  const terms = site.specs.glossary?.conceptsByOwner.get(id) ?? []
  const files: Content[] = bindings
    .slice(0, MOST_FILES_IN_SUMMARY)
    .map(({ kind, path }) =>
      kind === 'pattern' ? html`<code>${path}</code>` : fileLink(site, path),
    )
  if (bindings.length > files.length)
    files.push(html`<a href="#module-files">and ${bindings.length - files.length} more</a>`)
  return facts(
    [
      ['Contains', links(block.contains.map(({ target }) => target))],
      ['Uses', links(block.uses.map(({ target }) => target))],
      ['Used by', links(users)],
      ['Terms', links(terms.map((term) => term.id))],
      ['Files', joined(files, ' ')],
      ['Scenarios', statusCounts(site.scenariosByModule.get(id) ?? [])],
    ],
    'summary',
  )
}

/** The sections shown below a Module's text, from its metadata. */
export function moduleDetails({ site, ids }: RenderContext, module: SpecModule): Content {
  const sections: [string, string, Content][] = [
    ['module-relations', 'Declared relations', relations(site, module)],
    ['module-files', 'Bound files', boundFiles(site, module)],
  ]
  return sections.map(
    ([id, title, content]) => content && [heading(2, ids.create(id), title), content],
  )
}

function relations(site: Publication, { id, block, documents }: SpecModule): Content {
  const link = (target: string) => nodeLink(site, target)
  const noted = (subject: Content, note: Content) =>
    html`${subject} <span class="note">${note}</span>`
  const relying = (module: string, promises: string[] | undefined) =>
    noted(link(module), promises && ['relying on ', joined(promises.map(link), '; ')])
  const users = (site.users.get(id) ?? []).map(({ user }) =>
    relying(user.id, user.block.uses.find(({ target }) => target === id)?.relies_on),
  )
  const contracts = (wanted: string, preposition: string) =>
    block.participates
      .filter(({ role }) => role === wanted)
      .map(({ contract, version, peer }) => {
        const other = peer === 'external' ? 'an external peer' : link(peer)
        return noted(link(contract), [`version ${version}, ${preposition} `, other])
      })
  const inclusions = block.includes.map(({ kind, target, reason }) =>
    noted(kind === 'external' ? fileLink(site, target) : link(target), reason),
  )
  const related = documents
    .flatMap(({ metadata }) => metadata.value.relations ?? [])
    .map(({ source, verb, target }) => html`${link(source)} ${verb} ${link(target)}`)
  return facts([
    ['Uses', list(block.uses.map(({ target, relies_on }) => relying(target, relies_on)))],
    ['Used by', list(users)],
    ['Provides', list(contracts('provided', 'to'))],
    ['Requires', list(contracts('required', 'from'))],
    ['Includes', list(inclusions)],
    ['Relates', list(related)],
  ])
}

function boundFiles(site: Publication, { documents }: SpecModule): Content {
  const realizations = documents.flatMap(({ metadata }) => metadata.value.defines ?? [])
  return facts(
    realizations.map(({ id, entries = [], patterns = [], trees = [], open }) => [
      nodeLink(site, id),
      joined(
        [
          ...[...entries, ...trees].map((path) => fileLink(site, path)),
          ...patterns.map((pattern) => html`<code>${pattern}</code>`),
          ...(open ? ['(open to every implement task)'] : []),
        ],
        ' ',
      ),
    ]),
  )
}

import { posix } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import { pathProblem, withoutSlash } from '../../../base/files/paths.ts'
import type { SpecNode } from '../../nodes.ts'
import { parseInline } from '../../reading/markdown.ts'
import { EXTERNAL_URL } from '../../reading/reading.ts'
import { type Html, html } from '../html/html.ts'
import type { Publication } from './publication.ts'

const SAFE_ELSEWHERE = /^(?:https?:|mailto:|tel:|data:image\/|\/\/)/i
const IMAGE = /\.(?:avif|gif|jpe?g|png|svg|webp)$/i
const LEAVES_SITE = { rel: 'noreferrer' }

/** The attributes of a link as written in the file `from`. One that leads nowhere has no `href`. */
export function resolveLink(site: Publication, from: string, href: string): Record<string, string> {
  if (EXTERNAL_URL.test(href)) return SAFE_ELSEWHERE.test(href) ? { href, ...LEAVES_SITE } : {}
  const [, target = '', fragment = ''] = /^([^?#]*)[^#]*#?(.*)$/s.exec(href) ?? []
  const folder = target.startsWith('/') ? '.' : posix.dirname(from)
  const path = target === '' ? from : withoutSlash(posix.join(folder, percentDecode(target)))
  const page = [path, `${path}/`, `${path}.md`].find((each) => site.routes.has(each))
  if (page !== undefined) {
    const id = percentDecode(fragment)
    const { glossary } = site.specs
    const concept = page === glossary?.path ? glossary.concepts.get(id) : undefined
    const term = concept && { class: 'term', title: parseInline(concept.definition).text }
    return { href: pageUrl(site, page, id), ...term }
  }
  const kind = path === '.' ? 'folder' : pathProblem(path) ? 'missing' : site.specs.tree.kind(path)
  if (kind === 'missing') {
    site.warnings.add(`${from}: the link "${href}" leads to no file of the project`)
    return {}
  }
  if (site.isIgnored(path)) {
    site.warnings.add(`${from}: the link "${href}" leads to a file that Git ignores`)
    return {}
  }
  const isAttached = site.collections.some(({ attachments }) => attachments.has(path))
  const isPublished = kind === 'file' && (isAttached || IMAGE.test(path))
  const url = isPublished ? publishFile(site, path) : sourceUrl(site, path)
  return url ? { href: fragment ? `${url}#${fragment}` : url, ...LEAVES_SITE } : { title: path }
}

export function pageUrl({ base, routes }: Publication, path: string, id = ''): string {
  return `${base}${encodeURI(routes.get(path) ?? '')}.html${id && `#${encodeURIComponent(id)}`}`
}

/** Publishes a file of the project as it is, and gives its address. */
export function publishFile(site: Publication, path: string): string {
  // GitHub Pages and many servers hide what starts with a dot.
  const address = `files/${path.replace(/(^|\/)\./g, '$1-')}`
  site.attachments.set(address, site.specs.tree.content(path))
  return site.base + encodePath(address)
}

/** A link to any node, by its title. */
export function nodeLink(site: Publication, id: string): Html {
  const node = site.nodes.get(id)
  const url = node && nodeUrl(site, node)
  return url ? html`<a href="${url}">${nodeTitle(node)}</a>` : html`<code>${id}</code>`
}

export function nodeUrl(site: Publication, { id, kind, document }: SpecNode): string | undefined {
  const path = kind === 'concept' ? site.specs.glossary?.path : document?.path
  return path && pageUrl(site, path, kind === 'module' || kind === 'document' ? '' : id)
}

export function nodeTitle(node: SpecNode): string {
  return ('promise' in node ? parseInline(node.title).text : node.title) || node.id
}

/** A file's path, which is a link when the repository is known. */
export function fileLink(site: Publication, path: string, line?: number): Html {
  const name = html`<code>${path}${line ? `:${line}` : ''}</code>`
  const url = sourceUrl(site, path)
  return url ? html`<a href="${url}${line ? `#L${line}` : ''}">${name}</a>` : name
}

function sourceUrl({ repository, prefix }: Publication, path: string): string | undefined {
  const fromTop = withoutSlash(posix.join(prefix, path))
  return (
    repository && (fromTop === '.' ? repository : `${repository}/blob/HEAD/${encodePath(fromTop)}`)
  )
}

function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/')
}

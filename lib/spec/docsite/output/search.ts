import { writtenPaths } from '../../load/model.ts'
import type { SpecNode } from '../../nodes.ts'
import type { Page } from '../pages/page.ts'
import { nodeTitle, nodeUrl, pageUrl } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import { titleOf } from '../site/titles.ts'
import { sectionsOf } from './sections.ts'

/** What the theme's search.js finds. */
interface Entry {
  /** From the top of the site. */
  url: string
  title: string
  /** The title of its page or Module. */
  within: string
  text: string
  /** The id, if it is a node of the Specs. */
  node?: string
}

/** Has an entry for every node of the Specs, and one for every other section of a page. */
export class SearchIndex {
  readonly #site: Publication
  readonly #sections = new Map<string, Entry>()

  constructor(site: Publication) {
    this.#site = { ...site, base: '' }
  }

  add({ path, title: within, searched }: Page): void {
    for (const [index, { anchor, title, text }] of (searched
      ? sectionsOf(searched)
      : []
    ).entries()) {
      const url = pageUrl(this.#site, path, index === 0 ? '' : anchor)
      this.#sections.set(url, { url, title, within: index === 0 ? '' : within, text })
    }
  }

  /** A script, since a page that is opened from a file may not fetch JSON. */
  toScript(): string {
    const sections = new Map(this.#sections)
    const nodes = [...this.#site.nodes.values()].flatMap((node) => {
      const url = nodeUrl(this.#site, node)
      if (!url) return []
      const text = sections.get(url)?.text ?? describe(node)
      sections.delete(url)
      return { url, ...this.#name(node), text, node: node.id }
    })
    const json = JSON.stringify([...nodes, ...sections.values()])
    return `globalThis.searchEntries = JSON.parse(${JSON.stringify(json)})\n`
  }

  #name(node: SpecNode): Pick<Entry, 'title' | 'within'> {
    const { kind, document, owner } = node
    return {
      title: kind === 'document' && document ? titleOf(this.#site, document.path) : nodeTitle(node),
      within: kind === 'module' ? '' : (this.#site.nodes.get(owner)?.title ?? ''),
    }
  }
}

/** For a node that has no section of its own. */
function describe(node: SpecNode): string {
  if (node.kind === 'realization') return writtenPaths(node.realization).join(' ')
  return node.kind === 'contract' ? String(node.promise.contract?.semantics ?? '') : ''
}

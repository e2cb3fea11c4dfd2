import { posix } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import type { SpecDocument, Specs } from '../load/model.ts'
import { type Anchor, findAnchors } from './anchors.ts'
import { type Block, isText, Markdown } from './markdown.ts'
import { findPromises, type SpecPromise } from './promises.ts'

/** A link to a file of the project. */
export interface ProjectLink {
  /** The project path that it leads to, which for `#x` is the reading's own. */
  path: string
  fragment: string
  href: string
  line: number
}

export const EXTERNAL_URL = /^(?:[a-z][a-z0-9+.-]*:|\/\/)/i

/** The Markdown half of a document. Each part is worked out when it is first asked for. */
export class Reading {
  readonly path: string
  readonly text: string
  #markdown: Markdown | undefined
  #anchors: Anchor[] | undefined
  #promises: SpecPromise[] | undefined
  #links: ProjectLink[] | undefined
  readonly #paths: Map<string, string>

  constructor(path: string, text: string) {
    this.path = path
    this.text = text
    this.#paths = new Map([['', path]])
  }

  get markdown(): Markdown {
    this.#markdown ??= new Markdown(this.text)
    return this.#markdown
  }

  get anchors(): Anchor[] {
    this.#anchors ??= findAnchors(this.markdown)
    return this.#anchors
  }

  get promises(): SpecPromise[] {
    this.#promises ??= findPromises(this.markdown.blocks)
    return this.#promises
  }

  get links(): ProjectLink[] {
    this.#links ??= this.linksIn(this.markdown.blocks)
    return this.#links
  }

  get images(): ProjectLink[] {
    return this.text.includes('![') ? this.linksIn(this.markdown.blocks, 'images') : []
  }

  linksIn(blocks: Block[], kind: 'links' | 'images' = 'links'): ProjectLink[] {
    const links: ProjectLink[] = []
    for (const block of blocks) {
      if (!isText(block) || !block.content.includes(']')) continue
      for (const { href, line } of this.markdown.inline(block)[kind]) {
        if (EXTERNAL_URL.test(href)) continue
        const { 0: target = '', 1: fragment = '' } = href.split('#')
        links.push({ path: this.#pathOf(target), fragment: decode(fragment), href, line })
      }
    }
    return links
  }

  /** Most links of a reading lead to the same few files. */
  #pathOf(target: string): string {
    const known = this.#paths.get(target)
    if (known !== undefined) return known
    const folder = target.startsWith('/') ? '.' : posix.dirname(this.path)
    const file = decode(target.replace(/\?.*/s, ''))
    const path = file === '' ? this.path : posix.join(folder, file)
    this.#paths.set(target, path)
    return path
  }

  /** The concepts that the reading links in the glossary at `glossary`. */
  linkedConcepts(glossary: string): string[] {
    if (!this.text.includes('#concept.')) return []
    return this.links
      .filter(({ path, fragment }) => path === glossary && fragment.startsWith('concept.'))
      .map(({ fragment }) => fragment)
  }

  /** Whether the reading defines the requirement, scenario or contract `id`. */
  defines(id: string): boolean {
    return this.text.includes(id) && this.promises.some((promise) => promise.id === id)
  }
}

function decode(text: string): string {
  return text.includes('%') ? percentDecode(text) : text
}

const readings = new WeakMap<SpecDocument, Reading>()

/** From a commit, the reading must have been prefetched. */
export function readingOf({ tree }: Specs, document: SpecDocument): Reading {
  const { path } = document
  const reading = readings.get(document) ?? new Reading(path, tree.text(path))
  readings.set(document, reading)
  return reading
}

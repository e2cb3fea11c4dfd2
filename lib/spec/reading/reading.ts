import { posix } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import { isObject, jsonOrUndefined } from '../../base/json.ts'
import type { SpecDocument, Specs } from '../load/model.ts'
import { Markdown } from './markdown.ts'
import { plainLinks, plainProse } from './plain.ts'

const PROMISE_HEADING = /^((?:req|scenario)\.\S+)\s+[—–-]\s/
const PLAIN_HEADING = /(?<=^#{2,5} ).*\w/gm

/** The Markdown half of a document. */
export class Reading {
  readonly path: string
  readonly text: string
  readonly #prose: string | undefined
  #markdown: Markdown | undefined

  constructor(path: string, text: string) {
    this.path = path
    this.text = text
    this.#prose = plainProse(text)
  }

  get markdown(): Markdown {
    this.#markdown ??= new Markdown(this.text)
    return this.#markdown
  }

  /** The concepts that the reading links in the glossary at `glossary`. */
  linkedConcepts(glossary: string): string[] {
    if (!this.text.includes('#concept.')) return []
    const links = (this.#prose && plainLinks(this.#prose)) || this.markdown.links()
    return links.flatMap((link) => {
      const [target = '', fragment = ''] = link.split('#')
      if (!fragment.startsWith('concept.')) return []
      const path = posix.join(posix.dirname(this.path), percentDecode(target))
      return path === glossary ? [fragment] : []
    })
  }

  /** Whether the reading defines the requirement, scenario or contract `id`. */
  defines(id: string): boolean {
    if (!this.text.includes(id)) return false
    const plainHeadings = this.#prose?.match(PLAIN_HEADING) ?? []
    if (plainHeadings.some((heading) => promiseIn(heading) === id)) return true
    return this.markdown.blocks.some((block, index, blocks) => {
      if (block.type === 'fence' && block.info.trim() === 'concorde-contract') {
        const contract = jsonOrUndefined(block.content)
        return isObject(contract) && contract.id === id
      }
      const isHeading = block.type === 'heading_open' && /^h[2-5]$/.test(block.tag)
      return isHeading && promiseIn(blocks[index + 1]?.content ?? '') === id
    })
  }
}

function promiseIn(heading: string): string | undefined {
  return PROMISE_HEADING.exec(heading)?.[1]
}

const readings = new WeakMap<SpecDocument, Reading>()

/** From a commit, the reading must have been prefetched. */
export function readingOf({ tree }: Specs, document: SpecDocument): Reading {
  const { path } = document
  const reading = readings.get(document) ?? new Reading(path, tree.text(path))
  readings.set(document, reading)
  return reading
}

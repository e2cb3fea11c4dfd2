import { posix } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import { isObject, jsonOrUndefined } from '../../base/json.ts'
import type { SpecDocument, Specs } from '../load/model.ts'
import { Markdown } from './markdown.ts'

const PROMISE_HEADING = /^((?:req|scenario)\.\S+)\s+[—–-]\s/

/** The Markdown half of a document. */
export class Reading {
  readonly path: string
  readonly text: string
  #markdown: Markdown | undefined

  constructor(path: string, text: string) {
    this.path = path
    this.text = text
  }

  get markdown(): Markdown {
    this.#markdown ??= new Markdown(this.text)
    return this.#markdown
  }

  /** The concepts that the reading links in the glossary at `glossary`. */
  linkedConcepts(glossary: string): string[] {
    if (!this.text.includes('#concept.')) return []
    return this.markdown.links().flatMap((link) => {
      const [target = '', fragment = ''] = link.split('#')
      const path = posix.join(posix.dirname(this.path), percentDecode(target))
      return path === glossary && fragment.startsWith('concept.') ? [fragment] : []
    })
  }

  /** Whether the reading defines the requirement, scenario or contract `id`. */
  defines(id: string): boolean {
    if (!this.text.includes(id)) return false
    return this.markdown.blocks.some((block, index, blocks) => {
      if (block.type === 'fence' && block.info.trim() === 'concorde-contract') {
        const contract = jsonOrUndefined(block.content)
        return isObject(contract) && contract.id === id
      }
      const isHeading = block.type === 'heading_open' && /^h[2-5]$/.test(block.tag)
      return isHeading && PROMISE_HEADING.exec(blocks[index + 1]?.content ?? '')?.[1] === id
    })
  }
}

const readings = new WeakMap<SpecDocument, Reading>()

/** From a commit, the reading must have been prefetched. */
export function readingOf({ tree }: Specs, document: SpecDocument): Reading {
  const { path } = document
  const reading = readings.get(document) ?? new Reading(path, tree.text(path))
  readings.set(document, reading)
  return reading
}

import type { Location } from '../../../base/errors/refusal.ts'
import type { Inline } from '../../reading/inline.ts'
import { type Block, parseInline } from '../../reading/markdown.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { type Outline, outlines } from './outline.ts'

/** A paragraph, a table's cell or a concept's definition. */
export interface Passage {
  kind: 'prose' | 'statement' | 'definition'
  inline: Inline
  /** The requirement, scenario or concept that it belongs to. */
  subject: string | undefined
  /** The place of its line that follows `breaks` line breaks. */
  locate(breaks: number): Location
}

/** The prose of each reading. Call it through `SpecIndex.cached`. */
export function passagesByReading(specIndex: SpecIndex): Map<Outline, Passage[]> {
  const all = [...specIndex.cached(outlines).values()]
  return new Map(all.map((outline) => [outline, passagesOf(outline)]))
}

/** Call it through `SpecIndex.cached`. */
export function definitions(specIndex: SpecIndex): Passage[] {
  const file = specIndex.specs.glossary?.file
  if (!file) return []
  return file.value.concepts.map(({ id, definition }, index) => ({
    kind: 'definition',
    inline: parseInline(definition),
    subject: id,
    locate: () => file.locate(['concepts', index, 'definition']),
  }))
}

function passagesOf({ reading: { path, markdown }, sections }: Outline): Passage[] {
  const sectionOf = new Map<Block, Outline['sections'][number]>()
  for (const section of sections) for (const block of section.blocks) sectionOf.set(block, section)
  return markdown.blocks
    .filter(({ kind }) => kind === 'paragraph' || kind === 'cell')
    .map((block) => {
      const section = sectionOf.get(block)
      return {
        kind: section?.statement === block ? 'statement' : 'prose',
        inline: markdown.inline(block),
        subject: section?.promise.id,
        locate: (breaks) => ({ path, line: block.line + breaks }),
      }
    })
}

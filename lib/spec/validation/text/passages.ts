import type { Location } from '../../../base/errors/refusal.ts'
import type { LoadedGlossary } from '../../load/model.ts'
import type { Inline } from '../../reading/inline.ts'
import { type Block, parseInline } from '../../reading/markdown.ts'
import type { Outline } from './outline.ts'

/** A paragraph, a table's cell or a concept's definition. */
export interface Passage {
  kind: 'prose' | 'statement' | 'definition'
  inline: Inline
  /** The requirement, scenario or concept that it belongs to. */
  subject: string | undefined
  /** The place of its line that follows `breaks` line breaks. */
  locate(breaks: number): Location
}

export function listDefinitionPassages(file: LoadedGlossary['file']): Passage[] {
  if (!file) return []
  return file.value.concepts.map(({ id, definition }, index) => ({
    kind: 'definition',
    inline: parseInline(definition),
    subject: id,
    locate: () => file.locate(['concepts', index, 'definition']),
  }))
}

export function passagesOf({ reading: { path, markdown }, sections }: Outline): Passage[] {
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

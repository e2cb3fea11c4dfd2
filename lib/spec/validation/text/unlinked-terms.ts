import type { Concept } from '#schemas/glossary'
import type { LoadedGlossary } from '../../load/model.ts'
import { CODE_WORD, type Inline } from '../../reading/inline.ts'
import type { Reading } from '../../reading/reading.ts'
import { TermFinder } from '../../reading/term-finder.ts'
import type { Passage } from './passages.ts'
import type { Problem } from './problem.ts'
import { hrefOf } from './wording.ts'

/** The glossary's terms. Only their ids and titles count, so that a new definition changes no finding. */
export class Terms {
  readonly #glossary: LoadedGlossary
  #finder: TermFinder<Concept> | undefined

  constructor(glossary: LoadedGlossary) {
    this.#glossary = glossary
  }

  findUnlinked(reading: Reading, passages: Passage[]): Problem[] {
    const glossary = this.#glossary
    this.#finder ??= new TermFinder([...glossary.concepts.values()])
    const finder = this.#finder
    const unlinked = passages.map(({ inline }) => outsideLinks(inline))
    if (!finder.mayHoldTerm(unlinked.join('\n'))) return []

    const linkedOrReported = new Set(reading.links.map(({ fragment }) => fragment))
    // A link with a mistyped id is a finding of its own, so its words count as linked.
    for (const { prose, links } of passages.map(({ inline }) => inline)) {
      for (const { href, start, end } of links) {
        const id = href.slice(href.indexOf('#') + 1)
        if (!id.startsWith('concept.') || glossary.concepts.has(id)) continue
        for (const { term } of finder.termsIn(prose.slice(start, end)))
          linkedOrReported.add(term.id)
      }
    }
    const problems: Problem[] = []
    for (const [index, { locate }] of passages.entries()) {
      for (const { term, breaks } of finder.termsIn(unlinked[index] as string)) {
        if (linkedOrReported.has(term.id)) continue
        linkedOrReported.add(term.id)
        problems.push({
          location: locate(breaks),
          detail: `a document links each term that it uses, but this one never links "${term.title}"`,
          remedy: `Write [${term.title}](${hrefOf(reading.path, glossary.path, term.id)}) here. If you mean something else, use another word.`,
          subject: term.id,
        })
      }
    }
    return problems
  }
}

/** The words of a link cannot be linked again. Its line breaks stay, to keep the count. */
function outsideLinks({ prose, links }: Inline): string {
  if (links.length === 0) return prose
  let outside = ''
  let from = 0
  for (const { start, end } of links) {
    outside += prose.slice(from, start) + prose.slice(start, end).replace(/.+/g, CODE_WORD)
    from = end
  }
  return outside + prose.slice(from)
}

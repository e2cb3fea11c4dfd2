import type { Concept } from '#schemas/glossary'
import { CODE_WORD, type Inline } from '../../reading/inline.ts'
import { TermFinder } from '../../reading/term-finder.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { passagesByReading } from './passages.ts'
import { hrefOf } from './wording.ts'

export function* findUnlinkedTerms(specIndex: SpecIndex): Generator<Problem> {
  const { glossary } = specIndex.specs
  if (!glossary?.concepts.size) return
  const finder = new TermFinder<Concept>([...glossary.concepts.values()])
  for (const [{ reading }, passages] of specIndex.cached(passagesByReading)) {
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
    const unlinked = passages.map(({ inline }) => outsideLinks(inline))
    if (!finder.mayHoldTerm(unlinked.join('\n'))) continue
    for (const [index, { locate }] of passages.entries()) {
      for (const { term, breaks } of finder.termsIn(unlinked[index] as string)) {
        if (linkedOrReported.has(term.id)) continue
        linkedOrReported.add(term.id)
        yield {
          location: locate(breaks),
          detail: `a document links each term that it uses, but this one never links "${term.title}"`,
          remedy: `Write [${term.title}](${hrefOf(reading.path, glossary.path, term.id)}) here. If you mean something else, use another word.`,
          subject: term.id,
        }
      }
    }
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

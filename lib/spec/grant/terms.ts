import type { Concept } from '#schemas/glossary'
import type { SpecDocument, SpecModule, Specs } from '../load/model.ts'
import { readingOf } from '../reading/reading.ts'
import { type Selection, select } from './spec-context.ts'

const DEFINITION_LINK = /\]\(#(concept\.[^)\s]+)\)/g

const MENTION = /(?<=#)concept\.[^\s)>]+/g

/**
 * The glossary entries that a Module needs, given the documents of its Spec context. Unless
 * `everyReason` is wanted, a reading that could only repeat known terms is not parsed.
 */
export function selectTerms(
  specs: Specs,
  module: SpecModule,
  documents: Iterable<SpecDocument>,
  { everyReason = false } = {},
): Selection<Concept> {
  const terms: Selection<Concept> = new Map()
  const { glossary } = specs
  if (!glossary) return terms
  const add = (ids: string[], relation: string, id: string) => {
    for (const concept of ids.flatMap((each) => glossary.concepts.get(each) ?? [])) {
      select(terms, concept, { relation, id })
    }
  }
  const isKnown = (id: string) => terms.has(glossary.concepts.get(id) as Concept)

  const owned = glossary.conceptsByOwner.get(module.id) ?? []
  add(
    owned.map(({ id }) => id),
    'owns',
    module.id,
  )
  for (const { target, relies_on = [] } of [...module.block.contains, ...module.block.uses]) {
    add(relies_on, 'relies_on', target)
  }
  for (const document of documents) {
    const related = (document.metadata.value.relations ?? []).map(({ target }) => target)
    const reading = readingOf(specs, document)
    if (everyReason || !(reading.text.match(MENTION) ?? []).every(isKnown)) {
      add(reading.linkedConcepts(glossary.path), 'mentions', document.id)
    }
    add(related, 'relates', document.id)
  }
  // A Map's iterator also visits entries added during the loop, so indirectly needed terms are found too.
  for (const concept of terms.keys()) {
    const { id, narrows = [], supersedes, relates = [] } = concept
    add(conceptsInDefinition(concept), 'mentions', id)
    add(narrows, 'narrows', id)
    add(supersedes === undefined ? [] : [supersedes], 'supersedes', id)
    add(
      relates.map(({ target }) => target),
      'relates',
      id,
    )
  }
  return terms
}

export function conceptsInDefinition({ definition }: Concept): string[] {
  return [...definition.matchAll(DEFINITION_LINK)].flatMap(([, id]) => id ?? [])
}

import { count } from '../../../base/text/text.ts'
import { conceptsInDefinition } from '../../grant/terms.ts'
import { isText, Markdown } from '../../reading/markdown.ts'
import { sentencesOf } from '../../reading/sentences.ts'
import type { Problem } from '../model/rule.ts'
import type { Inspection } from '../model/spec-index.ts'
import { declared, edges, isBlank, placeOf } from './declared.ts'

export function* badDefinitions(inspection: Inspection): Iterable<Problem> {
  for (const node of inspection.nodesOfKind('concept')) {
    const markdown = new Markdown(node.concept.definition.trim())
    const sentences = markdown.blocks
      .filter(isText)
      .flatMap((block) => sentencesOf(markdown.inline(block).prose))
    if (sentences.length === 1) continue
    yield {
      location: placeOf(inspection, node, 'definition'),
      detail: `the definition of ${node.id} must be one sentence, but has ${count(sentences.length, 'sentence')}`,
      remedy: `Say in one sentence what it is, and put the rest at ${node.concept.explanation}.`,
      subject: node.id,
    }
  }
}

export function* badRetirements(inspection: Inspection): Iterable<Problem> {
  for (const node of inspection.nodesOfKind('concept')) {
    const { id, retired, supersedes } = node.concept
    if (retired && isBlank(retired.reason)) {
      yield {
        location: placeOf(inspection, node, 'retired'),
        detail: `a retired concept must say why, but ${id} gives no reason`,
        remedy: 'Write "retired": {"reason": "…"}.',
        subject: id,
      }
    }
    if (!retired && supersedes !== undefined) {
      yield {
        location: placeOf(inspection, node, 'supersedes'),
        detail: `only a retired concept may have "supersedes", but ${id} is not retired`,
        remedy: 'Add "retired": {"reason": "…"}, or delete "supersedes".',
        subject: id,
      }
    }
  }
}

export function* localConcepts(inspection: Inspection): Iterable<Problem> {
  const { glossary } = inspection.specs
  if (!glossary || inspection.partlyRead.size > 0) return
  const shared = new Set<string>()
  for (const [module, ids] of mentions(inspection, glossary.path)) {
    for (const id of ids) if (glossary.concepts.get(id)?.owner !== module) shared.add(id)
  }
  for (const { id, owner, locate } of inspection.nodesOfKind('concept')) {
    if (shared.has(id) || owner === glossary.module || !inspection.registered.has(owner)) continue
    yield {
      location: locate(),
      detail: `the glossary is for terms that Modules share, but none besides ${owner} links or names ${id}`,
      remedy: `Link it from a Module that uses the term, or delete the entry and explain the term in the Spec of ${owner}.`,
      subject: id,
    }
  }
}

/** Pairs of a Module and ids that it links or names. */
function* mentions(inspection: Inspection, glossary: string): Iterable<[string, string[]]> {
  for (const [{ owner }, reading] of inspection.readings) {
    yield [owner, reading.linkedConcepts(glossary)]
  }
  for (const { module, relies_on = [] } of declared(inspection, 'contains', 'uses')) {
    yield [module.id, relies_on]
  }
  for (const { owner, target } of edges(inspection)) yield [owner, [target]]
  for (const { owner, concept } of inspection.nodesOfKind('concept')) {
    yield [owner, conceptsInDefinition(concept)]
  }
}

import { count } from '../../../base/text/text.ts'
import { conceptsInDefinition } from '../../grant/terms.ts'
import { isText, Markdown } from '../../reading/markdown.ts'
import { splitSentences } from '../../reading/sentences.ts'
import { listOutwardLinks } from '../model/links.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { isBlank, listDeclared, listEdges, locateField } from './declared.ts'

export function* findBadDefinitions(specIndex: SpecIndex): Iterable<Problem> {
  for (const node of specIndex.nodesOfKind('concept')) {
    const markdown = new Markdown(node.concept.definition.trim())
    const sentences = markdown.blocks
      .filter(isText)
      .flatMap((block) => splitSentences(markdown.inline(block).prose))
    if (sentences.length === 1) continue
    yield {
      location: locateField(specIndex, node, 'definition'),
      detail: `the definition of ${node.id} must be one sentence, but has ${count(sentences.length, 'sentence')}`,
      remedy: `Say in one sentence what it is, and put the rest at ${node.concept.explanation}.`,
      subject: node.id,
    }
  }
}

export function* findBadRetirements(specIndex: SpecIndex): Iterable<Problem> {
  for (const node of specIndex.nodesOfKind('concept')) {
    const { id, retired, supersedes } = node.concept
    if (retired && isBlank(retired.reason)) {
      yield {
        location: locateField(specIndex, node, 'retired'),
        detail: `a retired concept must say why, but ${id} gives no reason`,
        remedy: 'Write "retired": {"reason": "…"}.',
        subject: id,
      }
    }
    if (!retired && supersedes !== undefined) {
      yield {
        location: locateField(specIndex, node, 'supersedes'),
        detail: `only a retired concept may have "supersedes", but ${id} is not retired`,
        remedy: 'Add "retired": {"reason": "…"}, or delete "supersedes".',
        subject: id,
      }
    }
  }
}

export function* findLocalConcepts(specIndex: SpecIndex): Iterable<Problem> {
  const { glossary } = specIndex.specs
  if (!glossary || specIndex.partlyRead.size > 0) return
  const shared = new Set<string>()
  for (const [module, ids] of mentions(specIndex, glossary.path)) {
    for (const id of ids) if (glossary.concepts.get(id)?.owner !== module) shared.add(id)
  }
  for (const { id, owner, locate } of specIndex.nodesOfKind('concept')) {
    if (shared.has(id) || owner === glossary.module || !specIndex.registered.has(owner)) continue
    yield {
      location: locate(),
      detail: `the glossary is for terms that Modules share, but none besides ${owner} links or names ${id}`,
      remedy: `Link it from a Module that uses the term, or delete the entry and explain the term in the Spec of ${owner}.`,
      subject: id,
    }
  }
}

/** Pairs of a Module and ids that it links or names. */
function* mentions(specIndex: SpecIndex, glossary: string): Iterable<[string, string[]]> {
  for (const document of specIndex.specs.documents.values()) {
    const links = listOutwardLinks(specIndex, document).filter(
      (it) => it.path === glossary && !it.isImage,
    )
    yield [document.owner, links.map(({ fragment }) => fragment)]
  }
  for (const { module, relies_on = [] } of listDeclared(specIndex, 'contains', 'uses')) {
    yield [module.id, relies_on]
  }
  for (const { owner, target } of listEdges(specIndex)) yield [owner, [target]]
  for (const { owner, concept } of specIndex.nodesOfKind('concept')) {
    yield [owner, conceptsInDefinition(concept)]
  }
}

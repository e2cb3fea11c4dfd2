import { compareBytes } from '../../../base/files/paths.ts'
import { listed } from '../../../base/text/text.ts'
import { error, type Problem, type Rule, warning } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { findBadContrasts, findMissingContrasts, findNarrowingCycles } from './concept-relations.ts'
import { findBadDefinitions, findBadRetirements, findLocalConcepts } from './concepts.ts'
import { isBlank, listDeclared, listEdges, locateField } from './declared.ts'

export const GLOSSARY_RULES: Rule[] = [
  error(
    'CHK.glossary.declared',
    'Two Modules declare a glossary, a Module with a parent declares it, its file is missing, or concepts are used without a glossary.',
    (specIndex) => [...findGlossaryBelowRoot(specIndex), ...findConceptsWithoutGlossary(specIndex)],
  ),
  error(
    'CHK.glossary.schema',
    'The glossary has a wrong version, order or field, or names an unknown owner.',
    (specIndex) => [...findUnsortedConcept(specIndex), ...findUnknownOwners(specIndex)],
  ),
  error('CHK.concept.definition', 'A definition is not one sentence.', findBadDefinitions),
  warning(
    'CHK.concept.local',
    'No other Module links or names a concept, unless its owner declares the glossary.',
    findLocalConcepts,
  ),
  error(
    'CHK.concept.retired',
    '`retired` has no reason, or a concept that is not retired has `supersedes`.',
    findBadRetirements,
  ),
  error('CHK.narrows.acyclic', '`narrows` relations form a cycle.', findNarrowingCycles),
  error(
    'CHK.contrasts.required',
    'A concept has the title of a Module other than its owner, and no `contrasts` with it.',
    findMissingContrasts,
  ),
  error('CHK.contrasts.once', 'A pair is contrasted twice, or without a reason.', findBadContrasts),
]

function* findGlossaryBelowRoot({ specs }: SpecIndex): Iterable<Problem> {
  const module = specs.glossary && specs.modules.get(specs.glossary.module)
  // In a circle of "contains" every Module has a parent.
  if (!module?.parent || specs.faults.all.some(({ rule }) => rule === 'contains.acyclic')) return
  yield {
    location: module.entry.metadata.locate(['module', 'glossary']),
    detail: `only a Module without a parent may declare the glossary, but ${module.parent} contains ${module.id}`,
    remedy: 'Move "glossary" to the "module" block of the root Module.',
    subject: module.id,
  }
}

function* findConceptsWithoutGlossary(specIndex: SpecIndex): Iterable<Problem> {
  if (specIndex.specs.glossary) return
  const reliances = listDeclared(specIndex, 'contains', 'uses').flatMap(
    ({ module, relies_on = [], at }) =>
      relies_on.map((target) => ({ target, owner: module.id, at: () => at('relies_on') })),
  )
  const named = [...reliances, ...listEdges(specIndex)].filter(({ target }) =>
    lacksGlossary(specIndex, target),
  )
  const [first] = named
  if (!first || specIndex.mayBeUnread(first.target)) return
  yield {
    location: first.at(),
    detail: `no Module declares a glossary, but the Specs name ${listed([...new Set(named.map(({ target }) => target))])}`,
    remedy:
      'Add "glossary": "specs/glossary.json" to the "module" block of the root Module, and define the concepts there.',
    subject: first.owner,
  }
}

/** Whether `id` is unknown only because the project declares no glossary. */
export function lacksGlossary(specIndex: SpecIndex, id: string): boolean {
  return !specIndex.specs.glossary && id.startsWith('concept.') && !specIndex.node(id)
}

function* findUnsortedConcept(specIndex: SpecIndex): Iterable<Problem> {
  const concepts = specIndex.nodesOfKind('concept')
  const index = concepts.findIndex(({ id }, at) => compareBytes(concepts[at - 1]?.id ?? '', id) > 0)
  const [before, node] = [concepts[index - 1], concepts[index]]
  if (!before || !node) return
  yield {
    location: node.locate(),
    detail: `the concepts must be sorted by id, but ${node.id} comes after ${before.id}`,
    remedy: `Move ${node.id} up, or sort the whole file with: jq '.concepts |= sort_by(.id)'`,
    subject: node.id,
  }
}

function* findUnknownOwners(specIndex: SpecIndex): Iterable<Problem> {
  const { registered, suggest } = specIndex
  for (const node of specIndex.nodesOfKind('concept')) {
    const { id, owner } = node
    if (registered.has(owner) || specIndex.node(owner) || isBlank(owner)) continue
    yield {
      location: locateField(specIndex, node, 'owner'),
      detail: `the owner of ${id} must be a registered Module, but is "${owner}"`,
      remedy: `${suggest(owner, () => registered)}Write the id of the Module that explains it.`,
      subject: id,
    }
  }
}

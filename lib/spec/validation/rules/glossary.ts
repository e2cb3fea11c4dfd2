import { compareBytes } from '../../../base/files/paths.ts'
import { listed } from '../../../base/text/text.ts'
import { error, type Problem, type Rule, warning } from '../model/rule.ts'
import type { Inspection } from '../model/spec-index.ts'
import { badContrasts, missingContrasts, narrowingCycles } from './concept-relations.ts'
import { badDefinitions, badRetirements, localConcepts } from './concepts.ts'
import { declared, edges, isBlank, placeOf } from './declared.ts'

export const GLOSSARY_RULES: Rule[] = [
  error(
    'CHK.glossary.declared',
    'Two Modules declare a glossary, its Module has a parent, its file is missing, or concepts are named without one.',
    (inspection) => [...glossaryBelowRoot(inspection), ...conceptsWithoutGlossary(inspection)],
  ),
  error(
    'CHK.glossary.schema',
    'The glossary has a wrong version, order or field, or names an unknown owner.',
    (inspection) => [...disorder(inspection), ...unknownOwners(inspection)],
  ),
  error('CHK.concept.definition', 'A definition is not one sentence.', badDefinitions),
  warning(
    'CHK.concept.local',
    'No other Module links or names a concept, unless its owner declares the glossary.',
    localConcepts,
  ),
  error(
    'CHK.concept.retired',
    '`retired` has no reason, or a concept that is not retired has `supersedes`.',
    badRetirements,
  ),
  error('CHK.narrows.acyclic', '`narrows` runs in a circle.', narrowingCycles),
  error(
    'CHK.contrasts.required',
    'A concept has the title of a Module other than its owner, and no `contrasts` with it.',
    missingContrasts,
  ),
  error('CHK.contrasts.once', 'A pair is contrasted twice, or without a reason.', badContrasts),
]

function* glossaryBelowRoot({ specs }: Inspection): Iterable<Problem> {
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

function* conceptsWithoutGlossary(inspection: Inspection): Iterable<Problem> {
  if (inspection.specs.glossary) return
  const reliances = declared(inspection, 'contains', 'uses').flatMap(
    ({ module, relies_on = [], at }) =>
      relies_on.map((target) => ({ target, owner: module.id, at: () => at('relies_on') })),
  )
  const named = [...reliances, ...edges(inspection)].filter(({ target }) =>
    lacksGlossary(inspection, target),
  )
  const [first] = named
  if (!first || inspection.mayBeUnread(first.target)) return
  yield {
    location: first.at(),
    detail: `no Module declares a glossary, but the Specs name ${listed([...new Set(named.map(({ target }) => target))])}`,
    remedy:
      'Add "glossary": "specs/glossary.json" to the "module" block of the root Module, and define the concepts there.',
    subject: first.owner,
  }
}

/** Whether `id` is unknown only because the project declares no glossary. */
export function lacksGlossary(inspection: Inspection, id: string): boolean {
  return !inspection.specs.glossary && id.startsWith('concept.') && !inspection.node(id)
}

function* disorder(inspection: Inspection): Iterable<Problem> {
  const concepts = inspection.nodesOfKind('concept')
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

function* unknownOwners(inspection: Inspection): Iterable<Problem> {
  const { registered, suggest } = inspection
  for (const node of inspection.nodesOfKind('concept')) {
    const { id, owner } = node
    if (registered.has(owner) || inspection.node(owner) || isBlank(owner)) continue
    yield {
      location: placeOf(inspection, node, 'owner'),
      detail: `the owner of ${id} must be a registered Module, but is "${owner}"`,
      remedy: `${suggest(owner, () => registered)}Write the id of the Module that explains it.`,
      subject: id,
    }
  }
}

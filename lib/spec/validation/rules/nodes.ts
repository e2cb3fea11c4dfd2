import type { SpecModule } from '../../load/model.ts'
import { findWrongTypeRecords } from '../../load/shape-faults.ts'
import { isId, normalizedTitle, type SpecNode } from '../../nodes.ts'
import { error, type Problem, type Rule, warning } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { findRepeats, isBlank, locateField } from './declared.ts'
import { isRedefinition } from './documents.ts'
import { findBrokenNodeMeanings, findUnexplainedAnchors } from './meanings.ts'

export const NODE_RULES: Rule[] = [
  error(
    'CHK.node.id',
    'An id is malformed, repeated or without its prefix, or an anchor is repeated in its document.',
    {
      check: (specIndex) => findBadIds(specIndex, specIndex.nodesOfKind('concept')),
      checkModule: (specIndex, module) => [
        ...findBadIds(specIndex, specIndex.nodesOf(module)),
        ...findRepeatedAnchors(specIndex, module),
      ],
    },
  ),
  error('CHK.node.type', 'A `defines` record is not a realization.', wrongTypeCheck('node.type')),
  error('CHK.node.owner', 'The `owner` of a node is not one Module.', findOwnerlessConcepts),
  error(
    'CHK.node.title',
    'A title is empty, or is shared by two Modules, by two concepts, or by a realization and a node of its Module.',
    { check: findBadGlobalTitles, checkModule: findBadTitlesIn },
  ),
  error(
    'CHK.node.meaning',
    "A realization's `meaning` or a concept's `explanation` leads to no text, or to a wrong document.",
    { checkModule: findBrokenNodeMeanings },
  ),
  warning('CHK.node.explained', "An anchor's text is empty, or only links, headings or fences.", {
    checkModule: findUnexplainedAnchors,
  }),
]

/** The check for records of a foreign type that have the right keys, and so were loaded. */
export function wrongTypeCheck(wanted: string) {
  return function* ({ specs }: SpecIndex): Iterable<Problem> {
    for (const { metadata, owner } of specs.documents.values()) {
      for (const { rule, field, detail, remedy } of findWrongTypeRecords(metadata.value)) {
        if (rule !== wanted) continue
        yield { location: metadata.locate(field), detail, remedy, subject: owner }
      }
    }
  }
}

function* findBadIds(specIndex: SpecIndex, nodes: SpecNode[]): Iterable<Problem> {
  for (const node of nodes) {
    const fault = idFault(node, specIndex.node(node.id) ?? node)
    if (fault) yield { ...fault, location: node.locate(), subject: node.id }
  }
}

function idFault(node: SpecNode, first: SpecNode) {
  const { id, kind } = node
  if (!isId(id)) {
    return {
      detail: `an id is lowercase letters, digits and hyphens in dotted parts, with a letter first, but this is "${id}"`,
      remedy: `Write an id such as "${usableId(id)}", here and wherever it is named.`,
    }
  }
  if (kind === 'concept' && !id.startsWith('concept.')) {
    return {
      detail: `the id of a concept must start with "concept.", but is "${id}"`,
      remedy: `Write "concept.${id}", here and wherever it is named.`,
    }
  }
  // Loading has reported two documents with one id.
  const isTwinDocument = kind === 'document' && first.kind === 'document'
  if (node === first || isTwinDocument || isRedefinition(node, first)) return undefined
  const { path, line } = first.locate()
  return {
    detail: `an id must be unique, but the ${first.kind} at ${path}:${line} is ${id} too`,
    remedy: `Give this ${kind} an id of its own.`,
  }
}

function usableId(id: string): string {
  const parts = id.split('.').map((part) => part.toLowerCase().match(/[a-z0-9]+/g) ?? [])
  const usable = parts.flatMap((words) => words.join('-') || []).join('.')
  return isId(usable) ? usable : 'realization.billing.tax-rates'
}

function* findRepeatedAnchors({ table }: SpecIndex, { documents }: SpecModule): Iterable<Problem> {
  for (const document of documents) {
    const { path, id: subject } = document
    const { anchors } = table.factsOf(document)
    for (const [{ id, line }, first] of findRepeats(anchors, (anchor) => [anchor.id])) {
      yield {
        location: { path, line },
        detail: `an anchor must be unique in its document, but line ${first.line} has #${id} too`,
        remedy: 'Delete one of the two, or give it another id.',
        subject,
      }
    }
  }
}

/** An owner that names nothing at all is a fault of the glossary's schema. */
function* findOwnerlessConcepts(specIndex: SpecIndex): Iterable<Problem> {
  for (const node of specIndex.nodesOfKind('concept')) {
    const named = specIndex.node(node.owner)
    if (specIndex.registered.has(node.owner) || !(named || isBlank(node.owner))) continue
    yield {
      location: locateField(specIndex, node, 'owner'),
      detail: `the owner of ${node.id} must be a Module, but is ${named ? `the ${named.kind} ${named.id}` : 'empty'}`,
      remedy: `Write "owner": "${node.document?.owner ?? 'module.NAME'}".`,
      subject: node.id,
    }
  }
}

function findBadGlobalTitles(specIndex: SpecIndex): Problem[] {
  const modules = selectTitled(specIndex, specIndex.nodesOfKind('module'))
  const concepts = selectTitled(specIndex, specIndex.nodesOfKind('concept'))
  return describeBadTitles(
    specIndex,
    [...modules, ...concepts],
    [
      ...findRepeats(withTitle(modules), ({ title }) => [title.trim()]),
      ...findRepeats(withTitle(concepts), ({ title }) => [normalizedTitle(title)]),
    ],
  )
}

/** A realization may share its title with no concept, promise or earlier realization of its Module. */
function findBadTitlesIn(specIndex: SpecIndex, module: SpecModule): Problem[] {
  const defined = selectTitled(specIndex, specIndex.nodesOf(module).slice(1))
  const realizations = withTitle(defined.filter(({ kind }) => kind === 'realization'))
  const titles = new Set(realizations.map(({ title }) => title.trim()))
  const others = [...defined, ...selectTitled(specIndex, specIndex.conceptsOf(module))].filter(
    ({ kind, title }) => kind !== 'realization' && titles.has(title.trim()),
  )
  const repeats = [...findRepeats([...others, ...realizations], ({ title }) => [title.trim()])]
  return describeBadTitles(
    specIndex,
    defined,
    repeats.filter(([{ kind }]) => kind === 'realization'),
  )
}

/** A node that repeats an id has its finding, and is most often a copy with the same title. */
function selectTitled(specIndex: SpecIndex, nodes: SpecNode[]): SpecNode[] {
  return nodes.filter(
    (node) =>
      node.kind !== 'document' && node.kind !== 'contract' && specIndex.node(node.id) === node,
  )
}

function withTitle(nodes: SpecNode[]): SpecNode[] {
  return nodes.filter(({ title }) => !isBlank(title))
}

function describeBadTitles(
  specIndex: SpecIndex,
  nodes: SpecNode[],
  repeats: (readonly [SpecNode, SpecNode])[],
): Problem[] {
  const problem = (node: SpecNode, detail: string) => ({
    location: locateField(specIndex, node, 'title'),
    detail,
    remedy: `Give this ${node.kind} a title of its own.`,
    subject: node.id,
  })
  return [
    ...nodes
      .filter(({ title }) => isBlank(title))
      .map((node) => problem(node, `${node.id} must have a title, but it is empty`)),
    ...repeats.map(([node, first]) =>
      problem(
        node,
        `the title "${node.title}" must be unique, but ${first.id} is titled "${first.title}"`,
      ),
    ),
  ]
}

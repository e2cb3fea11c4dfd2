import { listed } from '../../../base/text/text.ts'
import type { Edge } from '../../diagram/parse.ts'
import { entriesNamed, type ShapeTarget } from '../../diagram/resolve.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import { writtenPaths } from '../../load/model.ts'
import { error, type Problem, type Rule } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { diagramsOf, shapeNames } from '../readings/views.ts'
import { excerpt, invisibleCharacterNote } from '../text/wording.ts'

export const VIEW_RULES: Rule[] = [
  error(
    'CHK.view.marked',
    'A diagram is Mermaid or has an unknown word after `d2`, or a checked diagram is in an `implementation` document.',
    { checkModule: (specIndex, module) => diagramsOf(specIndex, module).wronglyMarked },
  ),
  error(
    'CHK.view.subset',
    'A checked diagram contains anything other than shapes, nesting and `->` edges.',
    { checkModule: (specIndex, module) => diagramsOf(specIndex, module).unsupported },
  ),
  error('CHK.view.nodes', 'A shape names no Module, node or bound file.', {
    checkModule: findUnknownShapes,
  }),
  error('CHK.view.nesting', 'A shape is nested in a shape that does not contain, own or bind it.', {
    checkModule: findWrongNesting,
  }),
  error(
    'CHK.view.edges',
    'An edge shows a `uses` or `relates` that is not declared, lacks a label at a node, or touches a file.',
    { checkModule: findWrongEdges },
  ),
]

type Fault = Pick<Problem, 'detail' | 'remedy'>

function* findUnknownShapes(specIndex: SpecIndex, module: SpecModule): Generator<Problem> {
  const { registry, modules, glossary } = specIndex.specs
  const { views } = diagramsOf(specIndex, module)
  // The names in a file that cannot be read are unknown, and that file is reported already.
  if (views.length === 0 || (glossary && !glossary.file)) return
  const unloaded = new Set(
    specIndex.partlyRead.size === 0
      ? []
      : registry.value.modules.filter(({ id }) => !modules.has(id)).map(({ title }) => title),
  )
  for (const { path, owner, shapes, targets } of views) {
    for (const shape of shapes) {
      const { name, line, parent } = shape
      const around = parent && targets.get(parent)
      if (targets.has(shape) || (parent && !around) || unloaded.has(name.split(' / ')[0] ?? ''))
        continue
      const fault = unknownFile(name, around) ?? {
        detail: `a shape names a Module, or a concept or realization of ${owner}, but ${excerpt(name)} is no such title${invisibleCharacterNote(name)}`,
        remedy: `${specIndex.suggest(name, () => specIndex.cached(shapeNames).knownTo(owner))}Label it with the exact title, or with "Module title / node title" for another Module's node.`,
      }
      yield { location: { path, line }, ...fault }
    }
  }
}

function unknownFile(name: string, around: ShapeTarget | undefined): Fault | undefined {
  if (around?.kind !== 'realization') return undefined
  const matches = entriesNamed(name, around)
  return {
    detail: `a shape within ${around.id} names one of its entries, but ${excerpt(name)} names ${matches.length || 'none'}`,
    remedy: `Write one of these, in quotes: ${listed(matches.length > 0 ? matches : writtenPaths(around.realization))}`,
  }
}

function* findWrongNesting(specIndex: SpecIndex, module: SpecModule): Generator<Problem> {
  for (const { path, targets } of diagramsOf(specIndex, module).views) {
    for (const [{ parent, line }, inner] of targets) {
      const outer = parent && targets.get(parent)
      if (!outer || holds(outer, inner, specIndex.specs)) continue
      const isComposition = outer.kind === 'module' && inner.kind === 'module'
      yield {
        location: { path, line },
        detail: `a Module holds its children and nodes, and a realization its files, but ${inner.id} is none of those of ${outer.id}`,
        remedy: `Move the shape out of those braces${isComposition ? `, or add ${inner.id} to the "contains" of ${outer.id}` : ''}.`,
        subject: inner.id,
      }
    }
  }
}

export function holds(outer: ShapeTarget, inner: ShapeTarget, { modules }: Specs): boolean {
  if (inner.kind === 'file') return true
  if (outer.kind !== 'module') return false
  if (inner.kind !== 'module') return inner.owner === outer.id
  return modules.get(outer.id)?.block.contains.some(({ target }) => target === inner.id) ?? false
}

function* findWrongEdges(specIndex: SpecIndex, module: SpecModule): Generator<Problem> {
  for (const { path, edges, targets } of diagramsOf(specIndex, module).views) {
    for (const edge of edges) {
      const [from, to] = [targets.get(edge.from), targets.get(edge.to)]
      const fault = from && to && edgeFault(edge, from, to, specIndex.cached(declaredEdges))
      if (!fault) continue
      const subject = from.kind === 'file' ? undefined : from.id
      yield { location: { path, line: edge.line }, ...fault, subject }
    }
  }
}

function edgeFault(
  { label }: Edge,
  from: ShapeTarget,
  to: ShapeTarget,
  declared: Set<string>,
): Fault | undefined {
  const ends = `from ${from.id} to ${to.id}`
  if (from.kind === 'file' || to.kind === 'file') {
    return {
      detail: `a file has no edge, but this one runs ${ends}`,
      remedy: "Draw the edge at the file's realization, or remove it.",
    }
  }
  if (label !== '') {
    if (declared.has(`${from.id} relates ${to.id}`)) return undefined
    const relation = { verb: label, target: to.id }
    const record =
      from.kind === 'concept'
        ? `${JSON.stringify(relation)} to the "relates" of ${from.id}`
        : `${JSON.stringify({ type: 'relates', source: from.id, ...relation })} to the "relations" of ${from.document?.metadata.path}`
    return {
      detail: `a labelled edge shows a "relates", but none is declared ${ends}`,
      remedy: `Add ${record}, or remove the ${declared.has(`${from.id} uses ${to.id}`) ? 'label' : 'edge'}.`,
    }
  }
  if (from.kind !== 'module' || to.kind !== 'module') {
    return {
      detail: `an edge at a concept or realization has a label, but the one ${ends} has none`,
      remedy: 'Write the verb of its "relates" after it: "a -> b: verb".',
    }
  }
  if (declared.has(`${from.id} uses ${to.id}`)) return undefined
  return {
    detail: `a bare edge shows a "uses", but none is declared ${ends}`,
    remedy: `Add {"target": "${to.id}", "meaning": "#anchor"} to the "uses" of ${from.id}, or remove the edge.`,
  }
}

export function declaredEdges({ specs: { modules, documents, glossary } }: SpecIndex): Set<string> {
  return new Set([
    ...[...modules.values()].flatMap(({ id, block }) =>
      block.uses.map(({ target }) => `${id} uses ${target}`),
    ),
    ...[...documents.values()]
      .flatMap(({ metadata }) => metadata.value.relations ?? [])
      .map(({ source, target }) => `${source} relates ${target}`),
    ...[...(glossary?.concepts.values() ?? [])].flatMap(({ id, relates = [] }) =>
      relates.map(({ target }) => `${id} relates ${target}`),
    ),
  ])
}

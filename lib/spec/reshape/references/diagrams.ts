/** Keeps each checked diagram true. A label is changed in place, and a new structure is drawn anew. */
import { groupBy } from '../../../base/collections.ts'
import { type Diagram, parseDiagram, type Shape } from '../../diagram/parse.ts'
import { entriesNamed, type ShapeTarget } from '../../diagram/resolve.ts'
import { UnsupportedD2Error } from '../../diagram/scanner.ts'
import type { SpecDocument } from '../../load/model.ts'
import type { Block } from '../../reading/markdown.ts'
import type { SpecIndex } from '../../validation/model/spec-index.ts'
import { shapeNames } from '../../validation/readings/views.ts'
import { declaredEdges, holds } from '../../validation/rules/views.ts'
import type { Draft } from '../draft/draft.ts'
import { replaceLines, splitLines } from '../draft/passages.ts'

/** A shape as it is to be drawn. */
interface Drawn {
  shape: Shape
  target: ShapeTarget
  name: string
  key: string
  parent: Drawn | undefined
}

interface Drawing {
  shapes: Drawn[]
  edges: { from: Drawn; to: Drawn; label: string }[]
}

export async function mendDiagrams(draft: Draft): Promise<void> {
  const index = await draft.index()
  for (const was of draft.before.specs.documents.values()) {
    const path = draft.files.get(was.path) ?? was.path
    const document = index.specs.documents.get(path)
    const reading = document && index.readings.get(document)
    if (!reading || was.metadata.value.document.role !== 'module') continue
    if (!/(?:```|~~~)\s*d2/i.test(reading.text)) continue
    const fences = reading.markdown.blocks.filter(
      ({ kind, info }) => kind === 'fence' && info.toLowerCase() === 'd2',
    )
    for (const fence of fences.reverse()) mendDiagram(draft, index, fence, was, document)
  }
  await draft.reload()
}

function mendDiagram(
  draft: Draft,
  index: SpecIndex,
  fence: Block,
  was: SpecDocument,
  is: SpecDocument,
) {
  const diagram = parseIfValid(fence.content)
  const targets = diagram && draft.before.cached(shapeNames).resolve(diagram, was.owner)
  // A diagram that was already wrong is left to its author.
  if (!diagram || !targets || targets.size < diagram.shapes.length) return
  const wasTrue = redraw(diagram, targets, draft.before, was.owner, (id) => id)
  if (!hasSameStructure(wasTrue, diagram)) return
  const drawing = redraw(diagram, targets, index, is.owner, (id) => draft.follow(id))
  const isSame = hasSameStructure(drawing, diagram)
  if (isSame && drawing.shapes.every(({ name, shape }) => name === shape.name)) return

  const relabelled = isSame ? relabel(fence.content, drawing) : undefined
  if (!isSame)
    draft.notes.push(`A diagram in ${is.path} was drawn anew, since its relations changed.`)
  const lines = relabelled ?? [...listComments(fence.content), ...draw(drawing, undefined)]
  const opening = splitLines(draft.edits.text(is.path))[fence.line - 1] ?? ''
  const margin = opening.slice(0, opening.indexOf(fence.marks)).replace(/[^>\s]/g, ' ')
  const inside = { line: fence.line + 1, endLine: fence.endLine - 1 }
  replaceLines(
    draft,
    is.path,
    inside,
    lines.map((line) => (line ? margin + line : margin.trimEnd())),
  )
}

/** The shapes and edges that are still true, under their present names. */
function redraw(
  { edges }: Diagram,
  targets: Map<Shape, ShapeTarget>,
  index: SpecIndex,
  owner: string,
  follow: (id: string) => string | null,
): Drawing {
  const drawn = new Map<Shape | undefined, Drawn>()
  const unique: Drawn[] = []
  for (const [shape, old] of targets) {
    const around = drawn.get(shape.parent)
    const target = old.kind === 'file' ? old : index.node(follow(old.id) ?? '')
    if (!target || (old.kind === 'file' && !entriesNamed(old.id, around?.target).includes(old.id)))
      continue
    const twin = unique.find(
      (each) => each.target.id === target.id && targets.get(each.shape)?.id !== old.id,
    )
    if (twin && target.id === old.id) Object.assign(twin, { key: shape.key, name: shape.name })
    const parent = [around, ...unique].find(
      (each) =>
        each && (each === around || shape.parent) && holds(each.target, target, index.specs),
    )
    const made = twin ?? { shape, target, parent, key: shape.key, name: shape.name }
    drawn.set(shape, made)
    if (!twin) unique.push(made)
  }
  for (const each of unique) each.name = chooseName(each, index, owner)
  for (const siblings of groupBy(unique, ({ parent }) => parent).values()) makeKeysUnique(siblings)

  const declared = index.cached(declaredEdges)
  const seen = new Map<string, Shape[]>()
  const kept = edges.flatMap((edge) => {
    const [from, to] = [drawn.get(edge.from), drawn.get(edge.to)]
    const relation = `${from?.target.id} ${edge.label ? 'relates' : 'uses'} ${to?.target.id}`
    if (!from || !to || !declared.has(relation)) return []
    // Two edges can become one. One that the author drew twice stays twice.
    const key = [unique.indexOf(from), unique.indexOf(to), edge.label].join()
    const [first = edge.from, second = edge.to] = seen.get(key) ?? []
    seen.set(key, [first, second])
    return first === edge.from && second === edge.to ? { from, to, label: edge.label } : []
  })
  return { shapes: unique, edges: kept }
}

/** The name that it has if that still fits, else the shortest that does. */
function chooseName({ name, target, parent }: Drawn, index: SpecIndex, owner: string): string {
  if (target.kind === 'file')
    return entriesNamed(name, parent?.target).length === 1 ? name : target.id
  const qualified = `${index.node(target.owner)?.title} / ${target.title}`
  const names = index.cached(shapeNames)
  const fits = (each: string) => names.findNode(each, owner, parent?.target)?.id === target.id
  return [name, target.title].find(fits) ?? qualified
}

function makeKeysUnique(siblings: Drawn[]): void {
  const taken = new Set<string>()
  for (const each of siblings) {
    while (taken.has(each.key.toLowerCase())) each.key += '-2'
    taken.add(each.key.toLowerCase())
  }
}

function hasSameStructure({ shapes, edges }: Drawing, diagram: Diagram): boolean {
  return (
    shapes.length === diagram.shapes.length &&
    edges.length === diagram.edges.length &&
    shapes.every(({ shape, parent }) => shape.parent === parent?.shape)
  )
}

/** Undefined if some label cannot be found, as when a shape is named by its key. */
function relabel(source: string, { shapes }: Drawing): string[] | undefined {
  const lines = source.replace(/\n$/, '').split('\n')
  for (const { shape, name } of shapes.filter((each) => each.name !== each.shape.name)) {
    const old = shape.name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    const label = new RegExp(String.raw`(?<=:[ \t]*)(["']?)${old}\1(?=[ \t]*(?:[;{}#]|$))`)
    lines[shape.line] = lines[shape.line]?.replace(label, () => quoteLabel(name)) ?? ''
  }
  const names = parseIfValid(lines.join('\n'))?.shapes.map(({ name }) => name)
  return shapes.every(({ name }, at) => names?.[at] === name) ? lines : undefined
}

/** An edge stands in the innermost braces around both its ends. */
function draw(drawing: Drawing, scope: Drawn | undefined): string[] {
  const lineageOf = (shape?: Drawn): Drawn[] => (shape ? [...lineageOf(shape.parent), shape] : [])
  const scopeOf = (from: Drawn, to: Drawn) =>
    lineageOf(from.parent).findLast((each) => lineageOf(to.parent).includes(each))
  const pathOf = (shape: Drawn) =>
    lineageOf(shape)
      .slice(lineageOf(scope).length)
      .map(({ key }) => quoteKey(key))
      .join('.')
  const shapes = drawing.shapes
    .filter(({ parent }) => parent === scope)
    .flatMap((shape) => {
      const head = pathOf(shape) + (shape.name === shape.key ? '' : `: ${quoteLabel(shape.name)}`)
      const inside = draw(drawing, shape).map((line) => `  ${line}`)
      return inside.length > 0 ? [`${head} {`, ...inside, '}'] : head
    })
  const edges = drawing.edges
    .filter(({ from, to }) => scopeOf(from, to) === scope)
    .map(
      ({ from, to, label }) =>
        `${pathOf(from)} -> ${pathOf(to)}${label && `: ${quoteLabel(label)}`}`,
    )
  return [...shapes, ...edges]
}

function listComments(source: string): string[] {
  return source.replace(/"(?:[^"\\\n]|\\.)*"|(?<!\w)'[^'\n]*'|(#.*)/g, '$1').match(/#.*/g) ?? []
}

function quoteKey(key: string): string {
  return parseIfValid(`${key} -> _x`)?.shapes[0]?.key === key ? key : quote(key)
}

function quoteLabel(label: string): string {
  return parseIfValid(`x: ${label}`)?.shapes[0]?.name === label ? label : quote(label)
}

function quote(text: string): string {
  return `"${text.replace(/["\\]|(?<=\$)\{/g, '\\$&')}"`
}

/** The first line is 0. */
function parseIfValid(source: string): Diagram | undefined {
  try {
    return parseDiagram(source, 0)
  } catch (error) {
    if (error instanceof UnsupportedD2Error) return undefined
    throw error
  }
}

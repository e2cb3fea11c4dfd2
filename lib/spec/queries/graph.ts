import type { Edge, Graph } from '#schemas/graph'
import type { Use } from '#schemas/metadata'
import { groupBy } from '../../base/collections.ts'
import { singleSpaced } from '../../base/text/text.ts'
import { asText } from '../../cli/text/layout.ts'
import type { Specs } from '../load/model.ts'
import { requireModule } from '../load/specs.ts'

/** All Modules, or those within `depth` relations of `centre`, whichever way these point. */
export function buildGraph(specs: Specs, centre: string | undefined, depth: number): Graph {
  if (centre !== undefined) requireModule(specs, centre)
  specs.faults.refuse()
  const all = [...specs.modules.values()]
  const edges = all.flatMap(({ id: from, block }) =>
    (['contains', 'uses'] as const).flatMap((relation) =>
      block[relation].map(({ target: to, only }: Use): Edge => ({ from, to, relation, only })),
    ),
  )
  const shown =
    centre === undefined ? new Set(specs.modules.keys()) : modulesWithin(centre, depth, edges)
  return {
    modules: all
      .filter(({ id }) => shown.has(id))
      .map(({ id, block: { title } }) => ({ id, title })),
    edges: edges.filter(({ from, to }) => shown.has(from) && shown.has(to)),
  }
}

function modulesWithin(centre: string, depth: number, edges: Edge[]): Set<string> {
  const reached = new Set([centre])
  for (let step = 0; step < depth; step++) {
    const frontier = edges.filter(({ from, to }) => reached.has(from) !== reached.has(to))
    if (frontier.length === 0) break
    for (const { from, to } of frontier) reached.add(from).add(to)
  }
  return reached
}

interface Language {
  opening: string[]
  closing: string[]
  /** `name` is a plain word, since each language has its own rules for a dot or a hyphen. */
  node(name: string, title: string): string
  contains(from: string, to: string): string
  /** `label` has only letters and spaces. */
  uses(from: string, to: string, label?: string): string
}

const quoted = (title: string) => JSON.stringify(singleSpaced(title))

const LANGUAGES = {
  d2: {
    opening: ['direction: right'],
    closing: [],
    node: (name, title) => `${name}: ${quoted(title).replaceAll('$', '\\$')}`,
    contains: (from, to) => `${from} -> ${to}: contains {style.stroke-dash: 3}`,
    uses: (from, to, label) => `${from} -> ${to}${label ? `: ${label}` : ''}`,
  },
  dot: {
    opening: ['digraph modules {', '  rankdir=LR', '  node [shape=box]'],
    closing: ['}'],
    node: (name, title) => `  ${name} [label=${quoted(title)}]`,
    contains: (from, to) => `  ${from} -> ${to} [label=contains, style=dashed]`,
    uses: (from, to, label) => `  ${from} -> ${to}${label ? ` [label="${label}"]` : ''}`,
  },
  mermaid: {
    opening: ['flowchart LR'],
    closing: [],
    node: (name, title) =>
      `  ${name}["${singleSpaced(title).replace(/[^\p{L}\p{N} ]/gu, (mark) => `#${mark.codePointAt(0)};`)}"]`,
    contains: (from, to) => `  ${from} -.->|contains| ${to}`,
    uses: (from, to, label) => `  ${from} -->${label ? `|${label}|` : ''} ${to}`,
  },
} satisfies Record<string, Language>

export const GRAPH_FORMATS = ['json', 'text', 'd2', 'dot', 'mermaid'] as const

export function graphText({ modules, edges }: Graph, format: (typeof GRAPH_FORMATS)[number]) {
  if (format === 'json') return undefined
  if (format === 'text') {
    const own = groupBy(edges, ({ from }) => from)
    const relations = (id: string) =>
      (own.get(id) ?? []).map(
        ({ relation, to, only }) => `  ${relation} ${to}${only ? ` (only ${only})` : ''}`,
      )
    return asText(modules.flatMap(({ id, title }) => [`${id}  ${title}`, ...relations(id)]))
  }
  const language: Language = LANGUAGES[format]
  // An id has no underscore, so no two come out the same.
  const nameOf = (id: string) => `${id.replaceAll('-', '_0').replaceAll('.', '__')}_`
  return asText([
    ...language.opening,
    ...modules.map(({ id, title }) => language.node(nameOf(id), title)),
    ...edges.map(({ from, to, relation, only }) =>
      language[relation](nameOf(from), nameOf(to), only && `only ${only}`),
    ),
    ...language.closing,
  ])
}

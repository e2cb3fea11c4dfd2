import { writtenPaths } from '../load/model.ts'
import type { SpecNode } from '../nodes.ts'
import type { Diagram, Shape } from './parse.ts'

/** What a shape stands for: a node, or one entry of the realization around it. */
export type ShapeTarget = SpecNode | { kind: 'file'; id: string }

/** The names by which a diagram may call the project's nodes. */
export class ShapeNames {
  readonly #titles = new Map<string, string>()
  readonly #modules = new Map<string, SpecNode>()
  /** By `Module title / node title`. */
  readonly #nodes = new Map<string, SpecNode>()

  /** `nodes` begins with the Modules. */
  constructor(nodes: SpecNode[]) {
    for (const node of nodes) {
      if (node.kind === 'module') {
        this.#titles.set(node.id, node.title)
        this.#modules.set(node.title, node)
      } else if (node.kind === 'concept' || node.kind === 'realization') {
        this.#nodes.set(this.#qualified(node.owner, node.title), node)
      }
    }
  }

  /** Leaves out the shapes that name nothing. `owner` is the Module of the diagram's document. */
  resolve({ shapes }: Diagram, owner: string): Map<Shape, ShapeTarget> {
    const targets = new Map<Shape, ShapeTarget>()
    for (const shape of shapes) {
      const around = shape.parent && targets.get(shape.parent)
      const [id, ...others] = entriesNamed(shape.name, around)
      const isFile = id !== undefined && others.length === 0
      const found: ShapeTarget | undefined = isFile
        ? { kind: 'file', id }
        : this.findNode(shape.name, owner, around)
      if (found) targets.set(shape, found)
    }
    return targets
  }

  /** Every name that a diagram of `owner` may use, in its shortest form. */
  *knownTo(owner: string): Generator<string> {
    yield* this.#modules.keys()
    for (const [name, node] of this.#nodes) yield node.owner === owner ? node.title : name
  }

  findNode(name: string, owner: string, around?: ShapeTarget): SpecNode | undefined {
    const module = this.#modules.get(name)
    const own = this.#nodes.get(this.#qualified(owner, name))
    // A Module cannot contain itself, so inside its own shape its title means its node of the same title.
    if (module && module === around) return own ?? module
    return module ?? own ?? this.#nodes.get(name)
  }

  #qualified(owner: string, title: string): string {
    return `${this.#titles.get(owner)} / ${title}`
  }
}

/** The entry of a realization that is `name`, or else all that end in it after a `/`. */
export function entriesNamed(name: string, around: ShapeTarget | undefined): string[] {
  if (around?.kind !== 'realization') return []
  const entries = writtenPaths(around.realization)
  return entries.includes(name) ? [name] : entries.filter((entry) => entry.endsWith(`/${name}`))
}

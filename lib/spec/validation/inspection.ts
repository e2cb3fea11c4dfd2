import { groupBy } from '../../base/collections.ts'
import type { SpecDocument, Specs } from '../load/model.ts'
import { nodesOf, type Readings, type SpecNode } from '../nodes.ts'
import { readingOf } from '../reading/reading.ts'

/** The Specs with all their readings, as every rule sees them. */
export class Inspection {
  readonly root: string
  readonly specs: Specs
  /** Without those that cannot be read, each of which is a fault of its own. */
  readonly readings: Readings = new Map()
  readonly nodes: SpecNode[]
  readonly #nodesById: Map<string, SpecNode[]>
  readonly #shared = new Map<unknown, unknown>()

  constructor(root: string, specs: Specs) {
    this.root = root
    this.specs = specs
    for (const document of specs.documents.values()) this.#read(document)
    this.nodes = nodesOf(specs, this.readings)
    this.#nodesById = groupBy(this.nodes, ({ id }) => id)
  }

  /** The first node with this id. */
  node(id: string): SpecNode | undefined {
    return this.#nodesById.get(id)?.[0]
  }

  nodesOfKind<Kind extends SpecNode['kind']>(kind: Kind) {
    return this.nodes.filter((node) => node.kind === kind) as (SpecNode & { kind: Kind })[]
  }

  /** What `derive` gives, worked out once however many rules ask. */
  shared<Value>(derive: (inspection: Inspection) => Value): Value {
    if (!this.#shared.has(derive)) this.#shared.set(derive, derive(this))
    return this.#shared.get(derive) as Value
  }

  #read(document: SpecDocument): void {
    const { specs } = this
    const reading = specs.faults.attempt('document.pair', document.owner, () =>
      readingOf(specs, document),
    )
    if (reading) this.readings.set(document, reading)
  }
}

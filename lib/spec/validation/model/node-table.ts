/** Finds nodes by id and by Module. A document's nodes are made only when one of them is asked for. */
import { append, groupBy } from '../../../base/collections.ts'
import type { SpecDocument, SpecModule, Specs } from '../../load/model.ts'
import { conceptNodesOf, metadataNodesIn, moduleNodeOf, type SpecNode } from '../../nodes.ts'
import { PromiseNode } from './promise-node.ts'
import type { ReadingTable } from './reading-table.ts'

export class NodeTable {
  readonly #specs: Specs
  readonly #readings: ReadingTable
  /** The first document that defines each id, and for a repeated id the further ones. */
  readonly #homes = new Map<string, SpecDocument>()
  readonly #furtherHomes = new Map<string, SpecDocument[]>()
  readonly #byDocument = new Map<SpecDocument, SpecNode[]>()
  readonly #byId = new Map<string, SpecNode[]>()
  readonly #byModule = new Map<SpecModule, SpecNode>()
  readonly #concepts: SpecNode[]
  readonly #conceptsById: Map<string, SpecNode[]>
  readonly #conceptsByOwner: Map<string, SpecNode[]>
  #last: { module: SpecModule; nodes: SpecNode[] } | undefined

  constructor(specs: Specs, readings: ReadingTable) {
    this.#specs = specs
    this.#readings = readings
    this.#concepts = conceptNodesOf(specs)
    this.#conceptsById = groupBy(this.#concepts, ({ id }) => id)
    this.#conceptsByOwner = groupBy(this.#concepts, ({ owner }) => owner)
    for (const { documents } of specs.modules.values()) {
      for (const document of documents) {
        this.#addHome(document.id, document)
        for (const id of document.realizationIds) this.#addHome(id, document)
        for (const id of readings.definitionsOf(document).ids) this.#addHome(id, document)
      }
    }
  }

  /** In the order of the registry and then of the glossary. */
  withId(id: string): SpecNode[] {
    const home = this.#homes.get(id)
    const further = this.#furtherHomes.get(id)
    if (home) this.inDocument(home)
    let defined = this.#byId.get(id) ?? []
    if (home && further) {
      const order = new Map([home, ...further].map((document, position) => [document, position]))
      for (const document of further) this.inDocument(document)
      const positionOf = ({ document }: SpecNode) => order.get(document as SpecDocument) as number
      defined = defined.sort((left, right) => positionOf(left) - positionOf(right))
      this.#furtherHomes.delete(id)
    }
    const module = this.#specs.modules.get(id)
    const concepts = this.#conceptsById.get(id)
    if (!module && !concepts) return defined
    return [...(module ? [this.ofModule(module)] : []), ...defined, ...(concepts ?? [])]
  }

  /** Whether the only node with this id is a scenario. It is asked for each declaration in a test. */
  isScenario(id: string): boolean {
    const home = this.#homes.get(id)
    const { ids, kinds } = home ? this.#readings.definitionsOf(home) : { ids: [], kinds: [] }
    if (ids.length < 100 && kinds[ids.indexOf(id)] === 'scenario') return true
    return this.withId(id).some(({ kind }) => kind === 'scenario')
  }

  ofModule(module: SpecModule): SpecNode {
    const node = this.#byModule.get(module) ?? moduleNodeOf(module)
    this.#byModule.set(module, node)
    return node
  }

  inDocument(document: SpecDocument): SpecNode[] {
    let nodes = this.#byDocument.get(document)
    if (nodes) return nodes
    nodes = metadataNodesIn(document)
    const { length } = this.#readings.definitionsOf(document).ids
    for (let position = 0; position < length; position++) {
      nodes.push(new PromiseNode(this.#readings, document, position))
    }
    for (const node of nodes) append(this.#byId, node.id, node)
    this.#byDocument.set(document, nodes)
    return nodes
  }

  /** The rules ask for one Module's nodes several times in a row. */
  inModule(module: SpecModule): SpecNode[] {
    if (this.#last?.module !== module) {
      const defined = module.documents.flatMap((document) => this.inDocument(document))
      this.#last = { module, nodes: [this.ofModule(module), ...defined] }
    }
    return this.#last.nodes
  }

  conceptsOf(owner: string): SpecNode[] {
    return this.#conceptsByOwner.get(owner) ?? []
  }

  /** Every node, in the order of the registry and then of the glossary. An id may come twice. */
  listAll(): SpecNode[] {
    const modules = [...this.#specs.modules.values()]
    const all = modules.map((module) => this.ofModule(module))
    for (const { documents } of modules) {
      for (const document of documents) for (const node of this.inDocument(document)) all.push(node)
    }
    return all.concat(this.#concepts)
  }

  #addHome(id: string, document: SpecDocument): void {
    const home = this.#homes.get(id)
    if (!home) this.#homes.set(id, document)
    else if (home !== document && this.#furtherHomes.get(id)?.at(-1) !== document) {
      append(this.#furtherHomes, id, document)
    }
  }
}

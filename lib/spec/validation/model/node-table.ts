/** Finds nodes by id and by Module. A document's nodes are made only when they are asked for. */
import { append, groupBy } from '../../../base/collections.ts'
import type { SpecDocument, SpecModule, Specs } from '../../load/model.ts'
import { conceptNodesOf, metadataNodesIn, moduleNodeOf, type SpecNode } from '../../nodes.ts'
import { PromiseNode } from './promise-node.ts'
import type { ReadingTable } from './reading-table.ts'

export class NodeTable {
  readonly #readings: ReadingTable
  /** Each node has a position: first the Modules, then what each document defines, then the concepts. */
  readonly #nodes: (SpecNode | undefined)[] = []
  /** For each position, the document that defines the node, unless that is a Module or a concept. */
  readonly #homes: (SpecDocument | undefined)[] = []
  readonly #starts = new Map<SpecDocument, number>()
  /** Of the first node with each id. */
  readonly #positions = new Map<string, number>()
  /** Of the other nodes with a repeated id, by the position of the first. */
  readonly #furtherPositions = new Map<number, number[]>()
  readonly #modules: Map<SpecModule, SpecNode>
  readonly #concepts: SpecNode[]
  readonly #conceptsByOwner: Map<string, SpecNode[]>
  #last: { module: SpecModule; nodes: SpecNode[] } | undefined

  constructor(specs: Specs, readings: ReadingTable) {
    const modules = [...specs.modules.values()]
    this.#readings = readings
    this.#modules = new Map(modules.map((module) => [module, moduleNodeOf(module)]))
    this.#concepts = conceptNodesOf(specs)
    this.#conceptsByOwner = groupBy(this.#concepts, ({ owner }) => owner)
    for (const node of this.#modules.values()) this.#add(node.id, node, undefined)
    for (const document of modules.flatMap(({ documents }) => documents)) {
      this.#starts.set(document, this.#nodes.length)
      this.#add(document.id, undefined, document)
      for (const id of document.realizationIds) this.#add(id, undefined, document)
      for (const id of readings.definitionsOf(document).ids) this.#add(id, undefined, document)
    }
    for (const node of this.#concepts) this.#add(node.id, node, undefined)
  }

  first(id: string): SpecNode | undefined {
    const position = this.#positions.get(id)
    return position === undefined ? undefined : this.#nodeAt(position)
  }

  /** In the order of the registry and then of the glossary. */
  withId(id: string): SpecNode[] {
    const position = this.#positions.get(id)
    if (position === undefined) return []
    const further = this.#furtherPositions.get(position) ?? []
    return [position, ...further].map((each) => this.#nodeAt(each))
  }

  /** It is asked for each declaration in a test, so it makes no node where it can. */
  isScenario(id: string): boolean {
    const position = this.#positions.get(id) ?? -1
    const home = this.#homes[position]
    const kinds = home && this.#readings.definitionsOf(home).kinds
    if (home && kinds?.[position - this.#firstPromiseOf(home)] === 'scenario') return true
    return this.withId(id).some(({ kind }) => kind === 'scenario')
  }

  /** The rules ask for one Module's nodes several times in a row. */
  inModule(module: SpecModule): SpecNode[] {
    if (this.#last?.module !== module) {
      const nodes = [this.#modules.get(module) as SpecNode]
      for (const document of module.documents) {
        let position = this.#starts.get(document) as number
        for (; this.#homes[position] === document; position++) nodes.push(this.#nodeAt(position))
      }
      this.#last = { module, nodes }
    }
    return this.#last.nodes
  }

  conceptsOf(owner: string): SpecNode[] {
    return this.#conceptsByOwner.get(owner) ?? []
  }

  /** Every node, in the order of the registry and then of the glossary. An id may come twice. */
  listAll(): SpecNode[] {
    return this.#nodes.map((_, position) => this.#nodeAt(position))
  }

  /** Like `listAll`, without the promises, which are most of the nodes. */
  listInMetadata(): SpecNode[] {
    const nodes = [...this.#modules.values()]
    for (const [document, start] of this.#starts) {
      const end = this.#firstPromiseOf(document)
      for (let position = start; position < end; position++) nodes.push(this.#nodeAt(position))
    }
    return nodes.concat(this.#concepts)
  }

  #add(id: string, node: SpecNode | undefined, home: SpecDocument | undefined): void {
    const position = this.#nodes.push(node) - 1
    this.#homes.push(home)
    const first = this.#positions.get(id)
    if (first === undefined) this.#positions.set(id, position)
    else append(this.#furtherPositions, first, position)
  }

  #nodeAt(position: number): SpecNode {
    const known = this.#nodes[position]
    if (known) return known
    const home = this.#homes[position] as SpecDocument
    const promise = position - this.#firstPromiseOf(home)
    if (promise >= 0) this.#nodes[position] = new PromiseNode(this.#readings, home, promise)
    else {
      let next = this.#starts.get(home) as number
      for (const node of metadataNodesIn(home)) this.#nodes[next++] = node
    }
    return this.#nodes[position] as SpecNode
  }

  #firstPromiseOf(document: SpecDocument): number {
    return (this.#starts.get(document) as number) + 1 + document.realizationIds.length
  }
}

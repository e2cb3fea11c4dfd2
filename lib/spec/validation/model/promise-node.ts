import type { Location } from '../../../base/errors/refusal.ts'
import type { SpecDocument } from '../../load/model.ts'
import type { SpecPromise } from '../../reading/promises.ts'
import type { ReadingTable } from './reading-table.ts'

/** A requirement, scenario or contract, whose reading is looked at only as far as a question needs. */
export class PromiseNode {
  readonly kind: SpecPromise['kind']
  readonly id: string
  readonly owner: string
  readonly document: SpecDocument
  /** For a contract: its version, if that is a whole number from 1. */
  readonly version: number | undefined
  readonly #table: ReadingTable
  readonly #position: number

  constructor(table: ReadingTable, document: SpecDocument, position: number) {
    const { ids, kinds } = table.definitionsOf(document)
    const kind = kinds[position] as SpecPromise['kind'] | number
    this.kind = typeof kind === 'number' ? 'contract' : kind
    this.id = ids[position] as string
    this.owner = document.owner
    this.document = document
    this.version = typeof kind === 'number' ? kind : undefined
    this.#table = table
    this.#position = position
  }

  get title(): string {
    return this.#table.factsOf(this.document).titles[this.#position] as string
  }

  get promise(): SpecPromise {
    return this.#table.parse(this.document)?.promises[this.#position] as SpecPromise
  }

  locate(): Location {
    const line = this.#table.factsOf(this.document).lines[this.#position]
    return { path: this.document.path, line }
  }
}

import { firstFrom } from '../collections.ts'

/** Turns offsets in a text into lines and columns, which count from 1. */
export class Lines {
  readonly #ends: number[] = []

  constructor(text: string) {
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.#ends.push(at)
  }

  positionAt(offset: number): { line: number; column: number } {
    const before = firstFrom(this.#ends, offset)
    return { line: before + 1, column: offset - (this.#ends[before - 1] ?? -1) }
  }
}

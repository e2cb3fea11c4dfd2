import { appendFileSync, writeFileSync } from 'node:fs'
import { CUT_MARK, LONGEST_LOG, MOST_PRINTED } from '../../kernel/check-output.ts'
import { excerptOf } from './excerpt.ts'
import { GAP } from './log-lines.ts'

const QUOTED = 3000

/** A log of bounded size. Its end, which tells most, is always kept. */
export class Log {
  #end = ''
  #length = 0
  readonly #flood = new AbortController()
  /** Aborts once the check has printed too much. */
  readonly flooded = this.#flood.signal
  readonly #file: string

  constructor(file: string) {
    this.#file = file
    writeFileSync(file, '')
  }

  /** The part that tells what failed, as a sentence of an error. */
  get quotation(): string {
    const excerpt = excerptOf(this.#file, QUOTED)
    if (!excerpt) return 'It printed nothing.'
    return `${excerpt.includes(GAP) ? 'From its log' : 'Its log ends'}:\n${excerpt}`
  }

  add(text: string): void {
    this.#length += Buffer.byteLength(text)
    if (this.#length > MOST_PRINTED) this.#flood.abort()
    this.#end = (this.#end + text).slice(-QUOTED)
    if (this.#length <= LONGEST_LOG) appendFileSync(this.#file, text)
  }

  close(): void {
    if (this.#length > LONGEST_LOG) appendFileSync(this.#file, CUT_MARK + this.#end)
  }
}

import { appendFileSync, writeFileSync } from 'node:fs'
import { MIB } from '../../base/files/sizes.ts'
import { readExcerpt } from './excerpt.ts'
import { GAP } from './log-lines.ts'

/** A check that prints more is stopped, and has failed. */
export const MAX_OUTPUT_BYTES = 256 * MIB

/** A longer log is cut in the middle. */
const MAX_LOG_BYTES = 64 * MIB
const CUT_MARK = '\n[cut by Concorde]\n'
const QUOTED_CHARACTERS = 3000

/** A check's output, in a file of bounded size. The end of the output is always kept. */
export class CheckLog {
  readonly file: string
  #end = ''
  #bytes = 0
  readonly #overflow = new AbortController()
  /** Aborts once the check has printed too much. */
  readonly overflowed = this.#overflow.signal

  constructor(file: string) {
    this.file = file
    writeFileSync(file, '')
  }

  /** The lines that show what failed, introduced for use in an error message. */
  get quotation(): string {
    const excerpt = readExcerpt(this.file, QUOTED_CHARACTERS)
    if (!excerpt) return 'It printed nothing.'
    return `${excerpt.includes(GAP) ? 'From its log' : 'Its log ends'}:\n${excerpt}`
  }

  append(text: string): void {
    this.#bytes += Buffer.byteLength(text)
    if (this.#bytes > MAX_OUTPUT_BYTES) this.#overflow.abort()
    this.#end = (this.#end + text).slice(-QUOTED_CHARACTERS)
    if (this.#bytes <= MAX_LOG_BYTES) appendFileSync(this.file, text)
  }

  close(): void {
    if (this.#bytes > MAX_LOG_BYTES) appendFileSync(this.file, CUT_MARK + this.#end)
  }
}

import { appendFileSync, writeFileSync } from 'node:fs'

const LONGEST_LOG = 64 * 2 ** 20
const QUOTED = 3000

/** A log of bounded size. Its end, which tells most, is always kept. */
export class Log {
  end = ''
  #length = 0
  readonly #file: string

  constructor(file: string) {
    this.#file = file
    writeFileSync(file, '')
  }

  /** Its end, as a sentence of an error. */
  get quotation(): string {
    return this.end ? `Its log ends:\n${this.end.trimEnd()}` : 'It printed nothing.'
  }

  add(text: string): void {
    this.#length += text.length
    this.end = (this.end + text).slice(-QUOTED)
    if (this.#length <= LONGEST_LOG) appendFileSync(this.#file, text)
  }

  close(): void {
    if (this.#length > LONGEST_LOG) appendFileSync(this.#file, `\n[cut by Concorde]\n${this.end}`)
  }
}

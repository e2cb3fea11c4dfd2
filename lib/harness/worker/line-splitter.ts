/** Splits at LF alone: readline would also split at characters that JSON may hold unescaped. */
export class LineSplitter {
  #unfinished = ''
  readonly #onLines: (lines: string[]) => void

  constructor(onLines: (lines: string[]) => void) {
    this.#onLines = onLines
  }

  /** The length of the line that has not ended yet. */
  get waiting(): number {
    return this.#unfinished.length
  }

  add(text: string): void {
    const [first = '', ...others] = text.split('\n')
    const lines = [this.#unfinished + first, ...others]
    this.#unfinished = lines.pop() ?? ''
    if (lines.length > 0) this.#onLines(lines)
  }

  end(): void {
    if (this.#unfinished !== '') this.add('\n')
  }
}

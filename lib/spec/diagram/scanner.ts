/** D2 that a checked diagram may not hold. */
export class UnsupportedD2Error extends Error {
  readonly line: number
  /** A sentence to go before the general remedy. */
  readonly hint: string

  constructor(line: number, detail: string, hint = '') {
    super(detail)
    this.line = line
    this.hint = hint
  }
}

const KEYWORDS = new Set(
  `_ label shape icon constraint tooltip link near width height top left direction style class
  classes vars layers scenarios steps source-arrowhead target-arrowhead grid-rows grid-columns
  grid-gap vertical-gap horizontal-gap`.split(/\s+/),
)

const SPACE = /[ \t]*(?:#[^\n]*)?/y
const QUOTED = /"[^\n]*?(?<!\\)"|'[^'\n]*'/y
const KEY_END = /[.:;{}#\n<>]|-[->]|$/g
const LABEL_END = /[;{}#\n]|$/g

const SUBSTITUTION = /\$\{/
const NOT_IN_A_LABEL: [RegExp, string][] = [
  [/^@/, 'an import'],
  [/^\|/, 'a block string'],
  [/^\[/, 'an array'],
  [/^["']/, 'a quote that is not closed'],
  [/^null$/i, 'the keyword null'],
]
const NOT_IN_A_KEY: [RegExp, string][] = [
  ...NOT_IN_A_LABEL,
  [/\*/, 'a glob'],
  [/^!?&/, 'a filter'],
  [/^\(/, 'a reference to an edge'],
]

/** Splits checked D2 into words and punctuation, and skips the spaces and comment after each. */
export class Scanner {
  line: number
  readonly #source: string
  #at = 0

  constructor(source: string, firstLine: number) {
    this.#source = source
    this.line = firstLine
    this.#match(SPACE)
  }

  get isAtEnd(): boolean {
    return this.#at >= this.#source.length
  }

  isAt(mark: string): boolean {
    return this.#source.startsWith(mark, this.#at)
  }

  /** Skips `mark` if it comes next, and tells whether it did. */
  consume(mark: string): boolean {
    if (!this.isAt(mark)) return false
    this.#at += mark.length
    if (mark === '\n') this.line++
    this.#match(SPACE)
    return true
  }

  readKey(): string {
    if (this.isAt('...')) throw this.unsupported('an import or a spread')
    const quoted = this.#readQuoted()
    const key = quoted ?? this.#readUnquoted(KEY_END, NOT_IN_A_KEY)
    if (key === '') throw this.unexpected("a shape's key")
    if (quoted === undefined && KEYWORDS.has(key.toLowerCase())) {
      throw this.unsupported(`the keyword ${key}`, `If ${key} is a shape, give it another key. `)
    }
    return key
  }

  /** Returns an empty string if no label follows. */
  readLabel(): string {
    return this.#readQuoted() ?? this.#readUnquoted(LABEL_END, NOT_IN_A_LABEL)
  }

  unsupported(found: string, hint?: string): UnsupportedD2Error {
    return new UnsupportedD2Error(
      this.line,
      `a checked diagram has only shapes, nesting and -> edges, but this is ${found}`,
      hint,
    )
  }

  unexpected(expected: string): UnsupportedD2Error {
    const [rest] = this.#source.slice(this.#at, this.#at + 30).split('\n')
    const found = rest ? `"${rest}"` : 'the end of the line'
    return new UnsupportedD2Error(this.line, `expected ${expected}, but found ${found}`)
  }

  #readQuoted(): string | undefined {
    const text = this.#match(QUOTED)
    if (text === undefined) return undefined
    this.#match(SPACE)
    if (text.startsWith("'")) return text.slice(1, -1)
    if (SUBSTITUTION.test(text)) throw this.unsupported('a substitution')
    return text.slice(1, -1).replace(/\\(.)/g, (_, escaped) => (escaped === 'n' ? ' ' : escaped))
  }

  #readUnquoted(end: RegExp, forbidden: [RegExp, string][]): string {
    const start = this.#at
    end.lastIndex = start
    this.#at = end.exec(this.#source)?.index ?? start
    const text = this.#source.slice(start, this.#at).trim()
    if (text.endsWith('$') && this.isAt('{')) throw this.unsupported('a substitution')
    const [, found] = forbidden.find(([pattern]) => pattern.test(text)) ?? []
    if (found) throw this.unsupported(found)
    this.#match(SPACE)
    return text
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at
    const [text] = pattern.exec(this.#source) ?? []
    this.#at += text?.length ?? 0
    return text
  }
}

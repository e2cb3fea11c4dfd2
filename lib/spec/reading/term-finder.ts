/**
 * Spaces, `-` and `_` only separate words. Any other punctuation counts as a word, so a title never
 * matches across it.
 */
const WORD = /[\p{L}\p{N}\p{M}]+|[^\s_-]/gu

/** Bounds the work at each word of the prose. */
const MAX_TITLE_WORDS = 20

interface Titled {
  title: string
}

/** The titles that begin with the same words. */
interface Branch<Term> {
  next: Map<string, Branch<Term>>
  term?: Term
}

/** Finds titles in prose, in a time that does not depend on how many there are. */
export class TermFinder<Term extends Titled> {
  /** A title of one word counts only in its own letter case. */
  readonly #singles = new Map<string, Term>()
  readonly #phrases: Branch<Term> = { next: new Map() }
  /** In lower case. */
  readonly #firstWords = new Set<string>()
  /** Most readings link every term, so the tables above are filled only for the first that may not. */
  #unadded: Term[]

  constructor(terms: Term[]) {
    this.#unadded = terms
    for (const { title } of terms) {
      const [first] = wordsOf(title.normalize('NFKC').toLowerCase())
      if (first !== undefined) this.#firstWords.add(first).add(`${first}s`)
    }
  }

  /** False for most prose, at a fraction of the cost of `termsIn`. */
  mayHoldTerm(prose: string): boolean {
    const text = prose.normalize('NFKC').toLowerCase()
    const firstWords = this.#firstWords
    // Searching for each is faster than splitting the text, up to about this many.
    if (firstWords.size <= 50 && ![...firstWords].some((word) => text.includes(word))) return false
    return wordsOf(text).some((word) => firstWords.has(word))
  }

  /** Each term of `prose`, with the line breaks before it. Of titles that overlap, the longest. */
  *termsIn(prose: string): Generator<{ term: Term; breaks: number }> {
    // Plurals are added first, so that a title which is also another title's plural wins.
    for (const ending of ['s', '']) {
      for (const term of this.#unadded) this.#add(`${term.title.trim()}${ending}`, term)
    }
    this.#unadded = []
    const lines = prose.normalize('NFKC').split('\n').map(wordsOf)
    const words = lines.length === 1 ? (lines[0] as string[]) : lines.flat()
    let breaks = 0
    let lineEnd = lines[0]?.length ?? 0
    for (let index = 0; index < words.length; index++) {
      const match = this.#longestAt(words, index)
      if (!match) continue
      while (index >= lineEnd) lineEnd += lines[++breaks]?.length ?? 0
      yield { term: match.term, breaks }
      index = match.last
    }
  }

  #add(title: string, term: Term): void {
    const words = wordsOf(title.normalize('NFKC'))
    if (term.title.trim() === '' || words.length > MAX_TITLE_WORDS) return
    if (words.length === 1) {
      this.#singles.set(words[0] as string, term)
      return
    }
    let branch = this.#phrases
    for (const word of words.map((each) => each.toLowerCase())) {
      const next = branch.next.get(word) ?? { next: new Map() }
      branch.next.set(word, next)
      branch = next
    }
    branch.term = term
  }

  #longestAt(words: string[], first: number): { term: Term; last: number } | undefined {
    const single = this.#singles.get(words[first] as string)
    let longest = single && { term: single, last: first }
    let branch: Branch<Term> | undefined = this.#phrases
    for (let last = first; branch && last < words.length; last++) {
      branch = branch.next.get((words[last] as string).toLowerCase())
      if (branch?.term) longest = { term: branch.term, last }
    }
    return longest
  }
}

function wordsOf(text: string): string[] {
  return text.match(WORD) ?? []
}

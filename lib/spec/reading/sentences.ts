export interface Sentence {
  text: string
  /** Where it begins in the prose. */
  start: number
}

/** A stop, the quotes and brackets that close after it, and the space before the next word. */
const STOP = /[.!?]["'”’)\]]*\s+|[。！？]\s*/g
/** These lead into more of the same sentence, whatever comes next. */
const NEVER_ENDS = /(?:^|[^\p{L}.])(?:e\.g|i\.e|cf|vs|viz|approx|incl|mrs?|ms|dr|prof)\.$/iu
/** These may also end a sentence, and do so only before a capital. */
const MAY_END = /(?:^|[^\p{L}])(?:etc|al|inc|ltd|co|no|fig|sec|ch|min|max|\p{L}\.\p{L})\.$|\.\.$/iu
const LONGEST_ABBREVIATION = 8

/**
 * Splits an `Inline`'s `prose`, where a code span is one word. A stop with no space after it, as in
 * `3.5` or `a.ts`, ends nothing. The last sentence need not have a stop.
 */
export function splitSentences(prose: string): Sentence[] {
  const sentences: Sentence[] = []
  let start = prose.length - prose.trimStart().length
  for (const stop of prose.matchAll(STOP)) {
    const end = stop.index + stop[0].length
    if (!endsSentence(prose, stop.index, end)) continue
    sentences.push({ text: prose.slice(start, end).trimEnd(), start })
    start = end
  }
  if (start < prose.length) sentences.push({ text: prose.slice(start).trimEnd(), start })
  return sentences
}

function endsSentence(prose: string, stop: number, next: number): boolean {
  const before = prose.slice(Math.max(0, stop - LONGEST_ABBREVIATION), stop + 1)
  if (NEVER_ENDS.test(before)) return false
  const isQuoted = /["'”’)\]]/.test(prose.charAt(stop + 1))
  if (isQuoted) return !/\p{Ll}/u.test(prose.charAt(next))
  return !MAY_END.test(before) || /\p{Lu}/u.test(prose.charAt(next))
}

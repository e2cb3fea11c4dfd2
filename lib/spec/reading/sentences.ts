export interface Sentence {
  text: string
  /** Where it begins in the prose. */
  start: number
}

/** A stop, the quotes and brackets that close after it, and the space before the next word. */
const STOP = /[.!?]["'”’)\]]*\s+|[。！？]\s*/g
/** These lead into more of the same sentence, whatever comes next. */
const NEVER_ENDS =
  /(?:^|[^\p{L}.])(?:e\.g|i\.e|cf|vs|viz|approx|incl|mrs?|ms|dr|prof|a\.k\.a|w\.r\.t)\.$/iu
/** These often end a sentence too, but only before a capital. */
const OFTEN_ENDS = /(?:^|\P{L})etc\.$|\.\.$/iu
/** These are as likely to stand before a name, as in "U.S. Postal Service" or "J. Smith". */
const SELDOM_ENDS =
  /(?:^|[^\p{L}\d'’])(?:al|inc|ltd|co|corp|bros|dept|univ|gov|govt|intl|assn|st|mt|ft|ave|rd|jr|sr|no|nos|nr|fig|sec|sect|ch|art|para|vol|ver|rev|ref|eq|pp|min|max|avg|est|esp|excl|resp|misc|std|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun|ph\.d|\p{L})\.$/iu
/** With a capital, these words begin a sentence and no name. */
const OPENER =
  /^(?:A|After|All|Also|An|And|Any|As|At|Before|Both|But|By|Each|Every|For|From|He|However|If|In|It|Its|No|Not|Nothing|On|Once|Only|Or|Otherwise|Our|See|She|So|Some|Such|That|The|Their|Then|There|These|They|This|Those|To|Until|We|When|Where|While|With|Without|You)[\s,]/
/** No list has every abbreviation, but most are short. */
const SHORT_WORD = /(?:^|\P{L})\p{L}{1,4}\.$/u
const KEYWORD = /^(?:SHALL|MUST|SHOULD|MAY)\b/
const LONGEST_WORD = 10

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
  const before = prose.slice(Math.max(0, stop - LONGEST_WORD), stop + 1)
  const after = prose.slice(next, next + LONGEST_WORD)
  if (NEVER_ENDS.test(before) || KEYWORD.test(after)) return false
  const isQuoted = /["'”’)\]]/.test(prose.charAt(stop + 1))
  if (SELDOM_ENDS.test(before)) return OPENER.test(after)
  if (isQuoted) return !/^\p{Ll}/u.test(after)
  if (OFTEN_ENDS.test(before)) return /^\p{Lu}/u.test(after)
  return !(/^[\p{Ll}\d]/u.test(after) && SHORT_WORD.test(before))
}

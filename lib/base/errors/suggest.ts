import { distance } from 'fastest-levenshtein'

/** The candidates, those most like `word` first. */
export function nearestFirst(word: string, candidates: Iterable<string>): string[] {
  return [...candidates]
    .map((candidate) => ({ candidate, gap: gapBetween(word, candidate) }))
    .sort((left, right) => left.gap - right.gap)
    .map(({ candidate }) => candidate)
}

/** The first sentence of a remedy, or `''` when nothing is close enough to have been meant. */
export function didYouMean(
  word: string,
  candidates: Iterable<string>,
  spell = (nearest: string) => nearest,
): string {
  const [nearest] = nearestFirst(word, candidates)
  // That two ids both start with `module.` makes them no more alike.
  const { length } = word.replace(/^[a-z]+\.|^--/, '')
  // Two edits make any short word of any other, such as `--base` of `--name`.
  const widestGap = length <= 4 ? 1.5 : Math.max(2, length / 3)
  const close = nearest !== undefined && gapBetween(word, nearest) <= widestGap
  return close ? `Did you mean ${spell(nearest)}? ` : ''
}

function gapBetween(word: string, candidate: string): number {
  const [typed, known] = [word.trim().toLowerCase(), candidate.toLowerCase()]
  // Letters typed in the wrong order are one slip, though they take two edits.
  const isShuffled = typed.length === known.length && letters(typed) === letters(known)
  const gap = distance(typed, known) - (isShuffled && typed !== known ? 0.5 : 0)
  // `payments` for `module.payments` is a nearer miss than its many missing letters suggest.
  return typed.length > 2 && known.includes(typed) ? Math.min(gap, 1 + gap / 100) : gap
}

function letters(word: string): string {
  return [...word].sort().join('')
}

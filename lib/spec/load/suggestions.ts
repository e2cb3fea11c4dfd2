import { didYouMean } from '../../base/errors/suggest.ts'

const MAX_SUGGESTIONS = 50

/**
 * A `didYouMean` that stops suggesting after a while. Each suggestion compares every candidate, which
 * for thousands of unknown ids would take minutes.
 */
export function limitedSuggestions() {
  let left = MAX_SUGGESTIONS
  return (word: string, candidates: () => Iterable<string>): string =>
    left-- > 0 ? didYouMean(word, candidates()) : ''
}

import { didYouMean } from '../../base/errors/suggest.ts'

const MAX_SUGGESTIONS = 50

/**
 * A `didYouMean` that falls silent after a while. Each suggestion measures every candidate, which
 * for thousands of unknown ids would take minutes.
 */
export function limitedSuggestions() {
  let left = MAX_SUGGESTIONS
  return (word: string, candidates: () => Iterable<string>): string =>
    left-- > 0 ? didYouMean(word, candidates()) : ''
}

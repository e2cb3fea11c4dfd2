import { usageError } from '../../../base/errors/refusal.ts'
import { singleSpaced } from '../../../base/text/text.ts'

/** Every finding and every brief repeats it. */
const LONGEST_REASON = 1000

/** The text of `--reason`, on one line. */
export function checkReason(typed: string): string {
  const reason = singleSpaced(typed)
  if (reason === '') throw usageError('--reason is empty', 'Say why, in a sentence.')
  if (/\p{Cc}/u.test(reason)) throw usageError('--reason has a control character', 'Remove it.')
  if (reason.length > LONGEST_REASON) {
    throw usageError(
      `--reason has over ${LONGEST_REASON} characters`,
      'Say why in a sentence or two.',
    )
  }
  return reason
}

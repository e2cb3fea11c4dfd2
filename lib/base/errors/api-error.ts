import type { Link } from '#schemas/link'

/**
 * Why a model's API ended a worker's round, and whether the same conversation can go on afterwards.
 * Each is the first cause of the backend's own failure, such as `claude_failed`.
 */
const IS_RESUMABLE = {
  api_unavailable: true,
  login_expired: true,
  no_credit: true,
  usage_limit: true,
  model_refused: false,
  prompt_too_long: false,
}

export type ApiErrorCode = keyof typeof IS_RESUMABLE

/** The link that says how a model's API failed, if that is why a round or a run has failed. */
export function findApiError(error: Link | null | undefined): Link | undefined {
  // A worker may give its own error any code.
  if (!error || error.level === 'worker') return undefined
  return Object.hasOwn(IS_RESUMABLE, error.code) ? error : findApiError(error.causes[0])
}

/** True if the API stopped a worker whose conversation can go on once the user has seen to the cause. */
export function isPausedByApi(error: Link | null | undefined): boolean {
  return IS_RESUMABLE[findApiError(error)?.code as ApiErrorCode] === true
}

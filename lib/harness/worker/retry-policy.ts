import type { Limits } from '#schemas/workers'
import type { ApiError } from '../backends/common/api-errors.ts'

/** A long round may meet many failures, far apart. It gets this many times `limits.retries` in all. */
const SERIES = 5
/** A command that prints a key may print another bad one each time. */
const MOST_RENEWALS = 3

/** Decides, for one round, whether to start the agent again after its API has failed, and when. */
export class RetryPolicy {
  readonly #limits: Required<Limits>
  #inRow = 0
  #inAll = 0
  #secondsWaited = 0
  #renewals = 0

  constructor(limits: Required<Limits>) {
    this.#limits = limits
  }

  /** Takes note of a launch that failed. A reply that was cut off or refused is no progress. */
  noteLaunch({ hasProgressed, ownRetries = 0 }: { hasProgressed?: boolean; ownRetries?: number }) {
    this.#inRow = hasProgressed ? 0 : this.#inRow + ownRetries
    this.#inAll += ownRetries
    // A short-lived token may expire many times in a long round.
    if (hasProgressed) this.#renewals = 0
  }

  /** Counts a retry and returns the seconds to wait before it, or undefined if there is to be none. */
  planRetry({ canPass, retryAt = 0 }: ApiError): number | undefined {
    const { retries, retry_delay_seconds, max_wait_seconds } = this.#limits
    if (!canPass || this.#inRow >= retries || this.#inAll >= retries * SERIES) return undefined
    const asked = Math.max(0, (retryAt - Date.now()) / 1000)
    if (this.#secondsWaited + asked > max_wait_seconds) return undefined
    // The jitter keeps workers that met one rate limit from coming back all at once.
    const backoff = retry_delay_seconds * 2 ** this.#inRow * (0.5 + Math.random() / 2)
    this.#inAll++
    this.#inRow++
    this.#secondsWaited += asked
    return Math.max(asked, backoff)
  }

  /** Counts a start with a renewed login. It is no retry, since it does not repeat the request. */
  planRenewal(): boolean {
    return this.#renewals++ < MOST_RENEWALS
  }
}

/** Tells the errors of models' APIs apart, for all agents. */
import type { ApiErrorCode } from '../../../base/errors/api-error.ts'
import { readRetryTime } from './retry-time.ts'

/** What an agent says of a request that failed. Nothing here comes from the model or from a tool. */
export interface ApiReport {
  message: string
  /** Absent if the model was not reached, or the error came in the middle of its reply. */
  status?: number | null
  /** The names that the provider and the agent have for the error, such as `billing_error`. */
  labels?: unknown[]
  /** When the provider said to come back, in milliseconds since 1970. */
  retryAt?: number
}

export interface ApiError extends ApiReport {
  /** Absent for any other request that the API rejects, such as one for an unknown model. */
  code?: ApiErrorCode
  /** True if waiting may be enough. */
  canPass: boolean
}

/** A rule applies if all its conditions hold. */
interface Rule {
  code: ApiErrorCode
  canPass?: true
  /** Matches the HTTP status, or the empty string if there is none. */
  status: RegExp
  /** Matches the message, or one of the labels on a line of its own. */
  says?: RegExp
  needsRetryTime?: true
}

const REJECTED = /^(?:|400|403|422)$/
const LIMITED = /^(?:|400|402|403|429)$/

const TOO_LONG = anyOf(
  /(?:prompt|input)(?: is)? too long|prompt_too_long|request_too_large/,
  /context[_ ](?:length|window|size)|(?:maximum|range of)(?: allowed)? (?:prompt|input) length/,
  /(?:input|prompt) token count.{0,40}exceeds|exceeded model token limit|reduce the length of the messages/,
)
const DECLINED = anyOf(
  /^(?:refusal|sensitive|safety|prohibited_content|invalid_prompt)$/,
  /content[_ ](?:filter|policy|management policy)|violat\w+ (?:our|the) usage polic/,
)
const UNPAID = anyOf(
  /credit[_ ]balance|insufficient[_ ](?:quota|credits?|balance|funds)|out of (?:credits|budget)/,
  /^billing_(?:error|not_active|hard_limit_reached)$|exceeded your current quota/,
)
const USED_UP = /(?:usage|spend)[_ ]?limit|regain access/i
const THROTTLED = /rate[_ ]?limit|too many requests|^throttling|resource_?exhausted/im
const LOGIN_ENDED = anyOf(
  /token[_ ](?:has been |has |is )?(?:expired|revoked)|(?:expired|invalid|incorrect)[_ ]?(?:api[_ ]key|token)/,
  /api key (?:not valid|expired)|security token.{0,40}(?:expired|invalid)|^(?:authentication_error|unauthori[sz]ed)$/,
  // The login servers of Google and Microsoft, and AWS.
  /\binvalid_(?:grant|client)\b|make sure your api key is valid|signature we calculated does not match/,
)

/** The first rule that applies decides. */
const RULES: Rule[] = [
  { code: 'login_expired', status: /^401$/ },
  { code: 'prompt_too_long', status: /^413$/ },
  // One request that is larger than the limit for a minute never fits.
  { code: 'prompt_too_long', status: /^429$/, says: /request too large/i },
  // Gemini words a limit for a minute as OpenAI words an empty account. Only one gives a time.
  { code: 'usage_limit', canPass: true, status: /^429$/, needsRetryTime: true },
  { code: 'usage_limit', canPass: true, status: LIMITED, says: USED_UP, needsRetryTime: true },
  { code: 'usage_limit', status: LIMITED, says: USED_UP },
  { code: 'no_credit', status: /^402$/ },
  { code: 'no_credit', status: LIMITED, says: UNPAID },
  { code: 'usage_limit', canPass: true, status: /^429$/ },
  { code: 'usage_limit', canPass: true, status: /^$/, says: THROTTLED },
  { code: 'prompt_too_long', status: REJECTED, says: TOO_LONG },
  { code: 'model_refused', status: REJECTED, says: DECLINED },
  { code: 'login_expired', status: REJECTED, says: LOGIN_ENDED },
  { code: 'api_unavailable', status: /^$/, says: /certificate/i },
  { code: 'api_unavailable', canPass: true, status: /^(?:|408|409|5\d\d)$/ },
]

export function classifyApiError(report: ApiReport): ApiError {
  const { message, status, labels = [] } = report
  const retryAt = report.retryAt ?? readRetryTime(message)
  const text = [message, ...labels.filter((label) => typeof label === 'string')].join('\n')
  const rule = RULES.find(
    (each) =>
      each.status.test(String(status ?? '')) &&
      (each.says?.test(text) ?? true) &&
      (!each.needsRetryTime || retryAt !== undefined),
  )
  const canPass = rule?.canPass === true
  return { ...report, code: rule?.code, canPass, retryAt: canPass ? retryAt : undefined }
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'im')
}

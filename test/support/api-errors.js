/** How the providers' APIs fail, as responses for the `errors` of scripted-model.js. */

/** When every limit below resets, in seconds: noon on 1 March 2100, UTC. */
export const RESET = Date.UTC(2100, 2, 1, 12) / 1000

const anthropic = (status, type, message, headers, more) => ({
  status,
  headers,
  body: { type: 'error', error: { type, message, ...more }, request_id: 'req_011' },
})

const openai = (status, type, code, message, headers) => ({
  status,
  headers,
  body: { error: { message, type, param: null, code } },
})

const stream = (...events) => ({
  status: 200,
  headers: { 'content-type': 'text/event-stream' },
  body: events
    .map(
      (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
    )
    .join(''),
})

const usage = { input_tokens: 100, output_tokens: 1 }
const OPENING = [
  {
    type: 'message_start',
    message: {
      id: 'msg_01',
      type: 'message',
      role: 'assistant',
      model: 'claude-sonnet-4-5',
      content: [],
      usage,
    },
  },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'I will' } },
]

const stoppedBy = (stop_reason) =>
  stream(
    ...OPENING,
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  )

export const rateLimit = (seconds) =>
  anthropic(
    429,
    'rate_limit_error',
    'This request would exceed the rate limit for your organization of 30,000 input tokens per minute. Reduce the prompt length or the maximum tokens requested, or try again later.',
    { 'retry-after': `${seconds}`, 'x-should-retry': 'true' },
  )

const subscriptionLimit = (reset) =>
  anthropic(
    429,
    'rate_limit_error',
    "This request would exceed your account's rate limit. Please try again later.",
    {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': `${reset}`,
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-overage-status': 'rejected',
      'anthropic-ratelimit-unified-overage-disabled-reason': 'out_of_credits',
    },
  )

export const ANTHROPIC = {
  'rate limit': rateLimit(40),
  'long rate limit': rateLimit(7200),
  'subscription limit': subscriptionLimit(RESET),
  'spend limit': anthropic(
    400,
    'invalid_request_error',
    'You have reached your specified API usage limits. You will regain access on 2100-03-01 at 12:00 UTC.',
  ),
  'spend cap': anthropic(
    429,
    'rate_limit_error',
    'You have reached your API usage limits: your organization has crossed its monthly API usage threshold. You will regain access on 2100-03-01 at 12:00 UTC.',
    {},
    { details: { error_code: 'enforced_spend_limit_reached' } },
  ),
  overloaded: anthropic(529, 'overloaded_error', 'Overloaded'),
  'overloaded in the stream': stream(...OPENING, {
    type: 'error',
    error: { type: 'overloaded_error', message: 'Overloaded' },
  }),
  'cut stream': stream(...OPENING),
  unavailable: anthropic(503, 'api_error', 'Service unavailable', { 'retry-after': '40' }),
  refusal: stoppedBy('refusal'),
  'filtered output': anthropic(
    400,
    'invalid_request_error',
    'Output blocked by content filtering policy',
  ),
  'long prompt': anthropic(
    400,
    'invalid_request_error',
    'prompt is too long: 214500 tokens > 200000 maximum',
  ),
  'large request': anthropic(413, 'request_too_large', 'Request exceeds the maximum size'),
  'full context': stoppedBy('model_context_window_exceeded'),
  'low credit': anthropic(
    400,
    'invalid_request_error',
    'Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or purchase credits.',
  ),
  billing: anthropic(402, 'billing_error', 'There is an issue with your payment method.'),
  'expired token': anthropic(
    401,
    'authentication_error',
    'OAuth token has expired. Please obtain a new token or refresh your existing token.',
  ),
  'revoked token': anthropic(
    403,
    'permission_error',
    'OAuth token has been revoked. Please obtain a new token.',
  ),
  'wrong key': anthropic(401, 'authentication_error', 'invalid x-api-key'),
  forbidden: anthropic(
    403,
    'permission_error',
    'Your API key does not have permission to use the specified resource.',
  ),
  'unknown model': anthropic(404, 'not_found_error', 'model: claude-sonnet-4-5'),
}

export const OPENAI = {
  'rate limit': openai(
    429,
    'tokens',
    'rate_limit_exceeded',
    'Rate limit reached for gpt-5 in organization org-1 on tokens per min (TPM): Limit 30000, Used 29000, Requested 21000. Please try again in 40s. Visit https://platform.openai.com/account/rate-limits to learn more.',
    { 'retry-after': '40' },
  ),
  'daily limit': openai(
    429,
    'requests',
    'rate_limit_exceeded',
    'Rate limit reached for gpt-5 in organization org-1 on requests per day (RPD): Limit 200, Used 200, Requested 1. Please try again in 1h59m60s. You can increase your rate limit by adding a payment method to your account at https://platform.openai.com/account/billing.',
  ),
  'no quota': openai(
    429,
    'insufficient_quota',
    'insufficient_quota',
    'You exceeded your current quota, please check your plan and billing details. For more information on this error, read the docs: https://platform.openai.com/docs/guides/error-codes/api-errors.',
  ),
  'long prompt': openai(
    400,
    'invalid_request_error',
    'context_length_exceeded',
    "This model's maximum context length is 128000 tokens. However, your messages resulted in 140429 tokens. Please reduce the length of the messages.",
  ),
  'request over the rate limit': openai(
    429,
    'tokens',
    'rate_limit_exceeded',
    'Request too large for gpt-5 in organization org-1 on tokens per min (TPM): Limit 30000, Requested 45000. The input or output tokens must be reduced in order to run successfully.',
  ),
  'flagged prompt': openai(
    400,
    'invalid_request_error',
    'invalid_prompt',
    'Invalid prompt: your prompt was flagged as potentially violating our usage policy. Please try again with a different prompt.',
  ),
  'content filter': stream({
    id: 'chatcmpl-1',
    choices: [{ index: 0, delta: { content: 'I will' }, finish_reason: 'content_filter' }],
  }),
  'wrong key': openai(
    401,
    'invalid_request_error',
    'invalid_api_key',
    'Incorrect API key provided: sk-du***my.',
  ),
}

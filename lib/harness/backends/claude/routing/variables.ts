/** Claude Code's variables that count with every provider. providers.ts has the others. */
import type { Environment } from '../../../../base/process/environment.ts'

/** These change what is asked, but not where it goes or who pays. So a project may set them. */
export const TUNING = matchNames(
  'ANTHROPIC_(DEFAULT_.+|SMALL_FAST_MODEL|CUSTOM_MODEL_OPTION.*|BETAS|BEDROCK_SERVICE_TIER)',
  'API_(TIMEOUT_MS|FORCE_IDLE_TIMEOUT)|CLAUDE_(BYTE_)?STREAM_IDLE_TIMEOUT_MS',
  '(DISABLE|ENABLE|FORCE)_PROMPT_CACHING.*|CLAUDE_CODE_PROMPT_CACHE_TTL',
  'MAX_THINKING_TOKENS|DISABLE_INTERLEAVED_THINKING|CLAUDE_CODE_MAX_(OUTPUT|CONTEXT)_TOKENS',
  'CLAUDE_CODE_DISABLE_(EXPERIMENTAL_BETAS|1M_CONTEXT|(ADAPTIVE_)?THINKING|LEGACY_MODEL_REMAP)',
  'CLAUDE_CODE_DISABLE_(NONSTREAMING_FALLBACK|RESPONSE_COMPRESSION|STREAM_DAMAGE_CHECK|BEDROCK_.+)',
  'CLAUDE_CODE_(ATTRIBUTION_HEADER|ENABLE_GATEWAY_MODEL_DISCOVERY|MODEL_CAPABILITIES)',
  'CLAUDE_CODE_(NO_MODEL_FALLBACK|ENABLE_FINE_GRAINED_TOOL_STREAMING)',
)

/** What is sent with each request, to any provider or to a gateway in front of it. */
export const REQUEST = matchNames(
  'ANTHROPIC_(AUTH_TOKEN|CUSTOM_HEADERS)',
  'CLAUDE_CODE_(EXTRA_BODY|EXTRA_METADATA|CERT_STORE|CLIENT_(CERT|KEY|KEY_PASSPHRASE))',
)

/** These hold a secret, whatever their value looks like. */
export const CREDENTIAL = /_(KEY|KEY_ID|TOKEN|TOKEN_BEDROCK|SECRET|PASSPHRASE|HEADERS)$/

export function matchNames(...patterns: string[]): RegExp {
  return new RegExp(`^(${patterns.join('|')})$`)
}

export function selectVariables(env: Environment, ...patterns: RegExp[]): Environment {
  const isNamed = (name: string) => patterns.some((pattern) => pattern.test(name))
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => value && isNamed(name)))
}

/** As Claude Code reads a switch. */
export function isOn(value = ''): boolean {
  return /^(1|true|yes|on)$/i.test(value.trim())
}

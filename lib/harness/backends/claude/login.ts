import { homedir } from 'node:os'
import { join } from 'node:path'
import type { ErrorCode } from '../../../base/errors/codes.ts'
import { Refusal } from '../../../base/errors/refusal.ts'
import { readIfPresent } from '../../../base/files/files.ts'
import { isObject, jsonOrUndefined } from '../../../base/json/json.ts'
import { type Environment, inherited } from '../../../base/process/environment.ts'
import { describeExpiry } from '../common/agents.ts'

/** The variables that carry a credential. The agent gets them, and its shell does not. */
export const CREDENTIAL_VARIABLES = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
]

const LASTING_TOKEN =
  'Or set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from: claude setup-token'

/**
 * The credential for a worker that may run for `seconds`. From a stored login, only the access
 * token is passed on: using the refresh token would rotate it and log the user out.
 */
export function readClaudeLogin(seconds: number): Environment {
  const given = inherited(CREDENTIAL_VARIABLES)
  if (Object.keys(given).length > 0) return given

  const folder = process.env.CLAUDE_CONFIG_DIR
  const file = join(folder || join(homedir(), '.claude'), '.credentials.json')
  const login = readStoredValue(file, 'claudeAiOauth')
  if (isObject(login) && typeof login.accessToken === 'string') {
    const expiry = describeExpiry(login.expiresAt, seconds)
    if (!expiry) return { CLAUDE_CODE_OAUTH_TOKEN: login.accessToken }
    throw refusal('login_expiring', file, expiry, 'Renew it with: claude auth login.')
  }
  const key = readStoredValue(join(folder || homedir(), '.claude.json'), 'primaryApiKey')
  if (typeof key === 'string') return { ANTHROPIC_API_KEY: key }
  throw refusal(
    'login_missing',
    file,
    'Claude Code has no login here',
    'Log in with: claude auth login.',
  )
}

function readStoredValue(file: string, key: string): unknown {
  const stored = jsonOrUndefined(readIfPresent(file)?.toString() ?? '')
  return isObject(stored) ? stored[key] : undefined
}

function refusal(code: ErrorCode, path: string, detail: string, remedy: string): Refusal {
  return new Refusal({
    code,
    reason: 'environment',
    detail,
    remedy: `${remedy} ${LASTING_TOKEN}`,
    location: { path },
  })
}

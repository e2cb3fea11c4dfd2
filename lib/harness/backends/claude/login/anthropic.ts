import { unlessDamaged } from '../../../../base/files/stored.ts'
import { isObject } from '../../../../base/json/json.ts'
import { requireUnexpired } from '../../common/agents.ts'
import { type Routing, routingUnsupported } from '../routing/routing.ts'
import { locateUserFiles, readClaudeFile } from '../routing/sources.ts'
import { type Credentials, loginMissing } from './sources.ts'

const LASTING_TOKEN =
  'Or set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from: claude setup-token'

const RENEW = 'Start claude once, which renews the login, or run claude auth login.'

/**
 * The login that Claude Code has stored. Only its access token is passed on: using the refresh token
 * would rotate it and log the user out.
 */
export function readStoredLogin({ env, locate }: Routing): Credentials {
  // These stand for another account than the stored login's.
  const other = ['ANTHROPIC_PROFILE', 'ANTHROPIC_FEDERATION_RULE_ID'].find((name) => env[name])
  if (other) throw routingUnsupported(other, locate(other))
  const { loginFile, stateFile } = locateUserFiles()
  const login = readClaudeFile(loginFile).claudeAiOauth
  if (isObject(login) && typeof login.accessToken === 'string') {
    requireUnexpired(login.expiresAt, loginFile, `${RENEW} ${LASTING_TOKEN}`)
    return { env: { CLAUDE_CODE_OAUTH_TOKEN: login.accessToken }, remedy: RENEW }
  }
  const key = readClaudeFile(stateFile).primaryApiKey
  const remedy = 'Log in with: claude auth login.'
  if (typeof key === 'string') return { env: { ANTHROPIC_API_KEY: key }, remedy }
  const detail = 'Claude Code has no login here'
  throw loginMissing(detail, `${remedy} ${LASTING_TOKEN}`, { path: loginFile })
}

export function refuseGatewaySignIn(): void {
  const { loginFile: path } = locateUserFiles()
  if (unlessDamaged(() => readClaudeFile(path).enterpriseGateway)) {
    throw routingUnsupported("a sign-in to your organization's Claude gateway", { path })
  }
}

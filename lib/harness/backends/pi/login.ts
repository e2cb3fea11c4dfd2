/** A worker gets only the part of the user's pi configuration that its own provider needs. */
import { join } from 'node:path'
import { type ParseError, parse } from 'jsonc-parser'
import { Refusal } from '../../../base/errors/refusal.ts'
import { readIfPresent } from '../../../base/files/files.ts'
import { isObject } from '../../../base/json/json.ts'
import { type Environment, inherited, withHome } from '../../../base/process/environment.ts'
import { Lines } from '../../../base/text/lines.ts'
import { decodeText } from '../../../base/text/text.ts'
import { requireUnexpired } from '../common/agents.ts'
import { runKeyCommand } from '../common/key-command.ts'

/** Any other provider reads `NAME_API_KEY`. */
const VARIABLES: [provider: RegExp, names: RegExp][] = [
  [/^anthropic$/, /^ANTHROPIC_(?:API_KEY|(?:O?AUTH)_TOKEN)$/],
  [/^google$/, /^GEMINI_API_KEY$/],
  [/^google-vertex$/, /^GOOGLE_CLOUD_/],
  [/^azure/, /^AZURE_OPENAI_/],
  [/^amazon-bedrock$/, /^AWS_/],
  [/^cloudflare/, /^CLOUDFLARE_/],
  [/^github-copilot$/, /^COPILOT_GITHUB_TOKEN$/],
  [/^huggingface$/, /^HF_TOKEN$/],
  [/^vercel-ai-gateway$/, /^AI_GATEWAY_API_KEY$/],
  [/^moonshotai/, /^MOONSHOT_API_KEY$/],
  [/^kimi/, /^KIMI_API_KEY$/],
  [/^opencode/, /^OPENCODE_API_KEY$/],
]

const SECRET_NAME = /key|token|secret|access|authorization|password/i

const RENEW = 'Send pi one message, which renews the login, or use /login in pi.'

export interface Login {
  files: {
    'auth.json': Record<string, unknown>
    'models.json': { providers: Record<string, unknown> }
  }
  env: Environment
  secrets: string[]
  /** What the user can do if the provider rejects it. */
  remedy: string
}

export async function readPiLogin(provider: string): Promise<Login> {
  const folder = withHome(process.env.PI_CODING_AGENT_DIR || '~/.pi/agent')
  const fileOf = (name: string) => join(folder, name)
  const stored = readSettings(fileOf('auth.json'))[provider]
  const { providers } = readSettings(fileOf('models.json'))

  const [named, secrets] = [variablesOf(provider), [] as string[]]
  // One value at a time, because a password manager may ask the user to unlock it.
  const resolveSecrets = async (value: unknown, key = ''): Promise<unknown> => {
    if (Array.isArray(value) || isObject(value)) {
      const members: [string, unknown][] = []
      for (const [name, member] of Object.entries(value)) {
        // Any header may hold a secret, whatever its name.
        members.push([name, await resolveSecrets(member, key === 'headers' ? 'token' : name)])
      }
      return Array.isArray(value) ? members.map(([, item]) => item) : Object.fromEntries(members)
    }
    if (typeof value !== 'string' || !SECRET_NAME.test(key)) return value
    const variables = [...value.matchAll(/^(\w+)$|\$\{?(\w+)/g)].map(([, a, b]) => a ?? b ?? '')
    const text = value.startsWith('!')
      ? await runKeyCommand(value.slice(1), "a command in pi's configuration")
      : value
    named.push(...variables)
    if (!variables.some((name) => process.env[name])) secrets.push(text)
    return text
  }
  const login = await resolveSecrets(withoutRefresh(stored, fileOf('auth.json')))
  const definition = await resolveSecrets(isObject(providers) ? providers[provider] : undefined)

  const env = inherited(named)
  secrets.push(
    ...Object.entries(env).flatMap(([name, value]) => (isPublicSetting(name) ? [] : value)),
  )
  return {
    files: {
      'auth.json': { [provider]: login },
      'models.json': { providers: { [provider]: definition } },
    },
    env,
    secrets,
    remedy: isOAuth(stored)
      ? RENEW
      : `Give pi a valid key for ${provider}, in ${[...Object.keys(env).filter((name) => !isPublicSetting(name)), folder].join(' or ')}.`,
  }
}

/** A worker that used the refresh token would rotate it, and so log the user out. */
function withoutRefresh(login: unknown, path: string): unknown {
  if (!isOAuth(login)) return login
  requireUnexpired(login.expires, path, RENEW)
  // Near the expiry, pi would try to refresh the login, and not use the token that is still valid.
  return { ...login, refresh: '', expires: Number.MAX_SAFE_INTEGER }
}

function isOAuth(login: unknown): login is Record<string, unknown> {
  return isObject(login) && login.type === 'oauth'
}

function variablesOf(provider: string): string[] {
  const pattern = VARIABLES.find(([names]) => names.test(provider))?.[1]
  if (pattern) return Object.keys(process.env).filter((name) => pattern.test(name))
  return [`${provider.toUpperCase().replaceAll('-', '_')}_API_KEY`]
}

function isPublicSetting(variable: string): boolean {
  return /_(?:REGION|LOCATION|PROJECT|PROFILE|VERSION|URL|NAME|MAP)$/.test(variable)
}

function readSettings(path: string): Record<string, unknown> {
  const bytes = readIfPresent(path)
  const errors: ParseError[] = []
  const lenient = { allowTrailingComma: true, allowEmptyContent: true }
  const text = bytes ? decodeText(bytes, path) : ''
  const value = parse(text, errors, lenient) ?? {}
  if (errors.length === 0 && isObject(value)) return value
  throw new Refusal({
    code: 'login_missing',
    reason: 'environment',
    detail: 'this pi configuration file is not a JSON object',
    remedy: 'Fix it, then check it with: pi --list-models',
    location: { path, ...new Lines(text).positionAt(errors[0]?.offset ?? 0) },
  })
}

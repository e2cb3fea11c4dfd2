/** Puts together all that a worker's Claude Code needs to reach its provider. Commands run here, and never in the view. */
import { homedir } from 'node:os'
import { isDeepStrictEqual } from 'node:util'
import { Refusal } from '../../../../base/errors/refusal.ts'
import { isObject, jsonOrUndefined } from '../../../../base/json/json.ts'
import type { Environment } from '../../../../base/process/environment.ts'
import { runProgram } from '../../../../base/process/run.ts'
import type { Secret } from '../../../../base/secrets/secrets.ts'
import { findSecretsIn } from '../../../../base/secrets/sources.ts'
import { abbreviateCommand } from '../../common/key-command.ts'
import { hostsOfUrls } from '../../common/providers.ts'
import type { Account, Provider } from '../routing/providers.ts'
import type { CommandName, Routing } from '../routing/routing.ts'
import { invalidSettings } from '../routing/sources.ts'
import { CREDENTIAL, isOn, REQUEST, selectVariables } from '../routing/variables.ts'
import { readStoredLogin, refuseGatewaySignIn } from './anthropic.ts'
import { findAwsRegion, readAwsLogin } from './aws.ts'
import { readAzureLogin } from './azure.ts'
import { readGoogleLogin } from './google.ts'
import { type Credentials, loginMissing, readNamedFile, runHelper } from './sources.ts'

/** Its `env` also chooses the provider, and its `hosts` include the provider's. */
export type Login = Required<Credentials> & { secrets: Secret[] }

interface AccountLogin {
  read(routing: Routing): Credentials | Promise<Credentials>
  /** The setting whose command logs the user in again. */
  refresh?: CommandName
}

const ACCOUNTS: Record<Account, AccountLogin> = {
  anthropic: { read: readStoredLogin },
  aws: { read: readAwsLogin, refresh: 'awsAuthRefresh' },
  google: { read: readGoogleLogin, refresh: 'gcpAuthRefresh' },
  azure: { read: readAzureLogin },
}

const ANTHROPIC_KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN']
const CLIENT_FILES = ['CLAUDE_CODE_CLIENT_CERT', 'CLAUDE_CODE_CLIENT_KEY']

/** The user may have to confirm the login in a browser. */
const REFRESH_SECONDS = 180

/** `rejected` is the login that the provider has just turned down. */
export async function readClaudeLogin(routing: Routing, rejected?: Login): Promise<Login> {
  refuseGatewaySignIn()
  const { providers } = routing
  const given = selectVariables(routing.env, REQUEST, ...providers.map((each) => each.variables))
  for (const each of providers) if (isOn(routing.env[each.switch])) given[each.switch] = '1'
  if (providers[0].account === 'aws') given.AWS_REGION = findAwsRegion(routing.env)
  const hosts = providers.flatMap((provider) => listHosts(provider, given, routing))
  const certificate = CLIENT_FILES.filter((name) => given[name]).map((name) => [
    name,
    readNamedFile(routing, name),
  ])
  for (const name of CLIENT_FILES) delete given[name]
  const headers = await readHeaders(routing)
  const credentials = await readCredentials(routing, rejected)
  const env = { ...given, ...headers, ...credentials.env }
  const files = { ...Object.fromEntries(certificate), ...credentials.files }
  return {
    env,
    files,
    hosts: [...hosts, ...hostsOfNames(credentials.hosts ?? [])],
    remedy: credentials.remedy,
    secrets: findLoginSecrets(env, files),
  }
}

function listHosts(provider: Provider, env: Environment, { locate }: Routing): string[] {
  const { address } = provider
  const hosts = env[address] ? hostsOfUrls([env[address]]) : hostsOfNames(provider.listHosts(env))
  if (hosts.length > 0) return hosts
  throw env[address]
    ? invalidSettings(`${address} is not an http or https URL`, locate(address))
    : invalidSettings(
        `${provider.switch} needs a valid region or resource, or ${address}`,
        locate(provider.switch),
      )
}

function hostsOfNames(names: string[]): string[] {
  return hostsOfUrls(names.map((name) => `https://${name}`))
}

async function readCredentials(routing: Routing, rejected?: Login): Promise<Credentials> {
  const { env, providers } = routing
  const [{ account, keys = [] }] = providers
  const isDirect = account === 'anthropic'
  const isSkipped = providers.every(({ skipLogin = '' }) => isOn(env[skipLogin]))
  const key = (isDirect || isSkipped) && (await runHelper(routing, 'apiKeyHelper'))
  if (key) return nameHelpersKey(key, env, isDirect)
  const names = (isDirect ? ANTHROPIC_KEYS : keys).filter((name) => env[name])
  if (names.length === 0 && !isSkipped) return readOrRefresh(ACCOUNTS[account], routing, rejected)
  return { env: {}, remedy: `Give ${names.join(' or ') || 'ANTHROPIC_AUTH_TOKEN'} a valid value.` }
}

/** Claude Code sends the key in each of its two headers that no variable fills. */
function nameHelpersKey(key: string, env: Environment, isDirect: boolean): Credentials {
  const remedy = 'Check that apiKeyHelper prints a valid key, and nothing else.'
  if (/[^ -~]/.test(key)) throw loginMissing('apiKeyHelper printed more than a key', remedy)
  const names = ['ANTHROPIC_AUTH_TOKEN', ...(isDirect ? ['ANTHROPIC_API_KEY'] : [])]
  return { env: Object.fromEntries(names.map((name) => [name, env[name] ?? key])), remedy }
}

/** As in Claude Code, the command that logs in again runs only if there is no usable login. */
async function readOrRefresh({ read, refresh }: AccountLogin, routing: Routing, rejected?: Login) {
  const command = refresh && routing.commands[refresh]
  if (!command) return read(routing)
  try {
    const found = await read(routing)
    const [now, before] = [found, rejected].map((each) => ({ ...each?.env, ...each?.files }))
    if (!isDeepStrictEqual({ ...before, ...now }, before)) return found
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
  }
  await runProgram(['/bin/sh', '-c', command], {
    cwd: homedir(),
    env: routing.env,
    // It may show an address and a code for the user.
    stdio: ['ignore', 2, 2],
    timeoutSeconds: REFRESH_SECONDS,
    shownAs: abbreviateCommand(command),
  })
  return read(routing)
}

async function readHeaders(routing: Routing): Promise<Environment> {
  const printed = await runHelper(routing, 'customHeadersHelper')
  if (!printed) return {}
  const headers = jsonOrUndefined(printed)
  if (!isObject(headers)) {
    const remedy = 'Make it print the headers as {"NAME": "VALUE"}.'
    throw loginMissing('customHeadersHelper printed no JSON object', remedy)
  }
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`)
  const all = [routing.env.ANTHROPIC_CUSTOM_HEADERS ?? [], lines].flat()
  return { ANTHROPIC_CUSTOM_HEADERS: all.join('\n') }
}

function findLoginSecrets(env: Environment, files: Environment): Secret[] {
  const { CLAUDE_CODE_CLIENT_CERT: _, ...secretFiles } = files
  // A gateway's error may quote a header's value without its name.
  const headers = [...(env.ANTHROPIC_CUSTOM_HEADERS ?? '').matchAll(/^([^:\n]+):(.*)/gm)]
  return [
    ...findSecretsIn({ ...selectVariables(env, CREDENTIAL), ...secretFiles }, 'credential'),
    ...headers.flatMap(([, name = '', value = '']) => findSecretsIn({ [name]: value }, 'setting')),
    // A URL may hold a password.
    ...findSecretsIn(env, 'ambient'),
  ]
}

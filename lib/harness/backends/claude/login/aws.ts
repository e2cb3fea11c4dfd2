/** A worker gets one set of keys, and never `~/.aws`, which holds those of every account. */
import { isObject, jsonOrUndefined } from '../../../../base/json/json.ts'
import type { Environment } from '../../../../base/process/environment.ts'
import { runKeyCommand } from '../../common/key-command.ts'
import type { Routing } from '../routing/routing.ts'
import { selectVariables } from '../routing/variables.ts'
import {
  askCloudProgram,
  type Credentials,
  loginMissing,
  readUserFile,
  runHelper,
} from './sources.ts'

const KEYS = /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)$/

/** With one of these, a profile's keys have to be fetched from AWS. */
const INDIRECT = ['role_arn', 'sso_session', 'sso_start_url', 'login_session']

/** In Claude Code's order. */
export async function readAwsLogin(routing: Routing): Promise<Credentials> {
  const { env } = routing
  const exported = await runHelper(routing, 'awsCredentialExport')
  if (exported) return parseKeys(exported, 'awsCredentialExport', 'Check awsCredentialExport.')
  if (env.AWS_ACCESS_KEY_ID && env.AWS_SECRET_ACCESS_KEY && !env.AWS_PROFILE) {
    const remedy = 'Give AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY valid values.'
    return { env: selectVariables(env, KEYS), remedy }
  }

  const profile = readProfile(env)
  const remedy = `Log in to AWS for the profile "${env.AWS_PROFILE ?? 'default'}", as with: aws sso login. Or set AWS_BEARER_TOKEN_BEDROCK.`
  if (!INDIRECT.some((key) => profile[key])) {
    const { aws_access_key_id: id, aws_secret_access_key: secret, credential_process } = profile
    if (id && secret) return { env: nameKeys(id, secret, profile.aws_session_token), remedy }
    if (credential_process) {
      const title = "the AWS profile's credential_process"
      return parseKeys(await runKeyCommand(credential_process, title, env), title, remedy)
    }
  }
  // Given both, the AWS CLI would prefer the keys to the profile, unlike Claude Code.
  const withoutKeys = Object.fromEntries(Object.entries(env).filter(([name]) => !KEYS.test(name)))
  const argv = ['aws', 'configure', 'export-credentials', '--format', 'process']
  const advice = `${remedy} For a profile without keys of its own, a worker needs version 2 of the AWS CLI.`
  return parseKeys(await askCloudProgram(argv, withoutKeys, advice), 'aws', remedy)
}

export function findAwsRegion(env: Environment): string {
  return env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? (readProfile(env).region || 'us-east-1')
}

/** Takes what `aws sts assume-role` prints, or what a `credential_process` does. */
function parseKeys(text: string, source: string, remedy: string): Credentials {
  const json = jsonOrUndefined(text)
  const keys = [isObject(json) && json.Credentials, json].find(isObject) ?? {}
  const { AccessKeyId: id, SecretAccessKey: secret, SessionToken: token } = keys
  if (typeof id === 'string' && typeof secret === 'string') {
    return { env: nameKeys(id, secret, token), remedy }
  }
  throw loginMissing(`${source} printed no JSON with AccessKeyId and SecretAccessKey`, remedy)
}

function nameKeys(id: string, secret: string, token: unknown): Environment {
  const keys = { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: secret }
  return token ? { ...keys, AWS_SESSION_TOKEN: String(token) } : keys
}

function readProfile(env: Environment): Environment {
  const name = env.AWS_PROFILE ?? 'default'
  const inConfig = [`profile ${name}`, ...(name === 'default' ? [name] : [])]
  return {
    ...readSection(env.AWS_CONFIG_FILE ?? '~/.aws/config', inConfig),
    ...readSection(env.AWS_SHARED_CREDENTIALS_FILE ?? '~/.aws/credentials', [name]),
  }
}

function readSection(path: string, headings: string[]): Environment {
  const values: Environment = {}
  let isInSection = false
  for (const written of readUserFile(path)?.split('\n') ?? []) {
    const line = written.replace(/(^|\s)[#;].*/, '').trim()
    const heading = /^\[\s*(.*)\]$/.exec(line)?.[1]?.replace(/["']/g, '').replace(/\s+/, ' ')
    if (heading !== undefined) isInSection = headings.includes(heading.trim())
    const [, key, value = ''] = /^(\w+)\s*=\s*(.*)$/.exec(line) ?? []
    if (isInSection && key) values[key.toLowerCase()] = value
  }
  return values
}

/** The providers that Claude Code can use. */
import type { Environment } from '../../../../base/process/environment.ts'
import { isOn, matchNames, selectVariables } from './variables.ts'

/** Whose kind of login a provider takes. */
export type Account = 'anthropic' | 'aws' | 'google' | 'azure'

export interface Provider {
  /** The variable that chooses it. */
  switch: string
  account: Account
  /** The variables that the worker's Claude Code gets. */
  variables: RegExp
  /** The variable that names a gateway in place of `listHosts`. */
  address: string
  /** The variable that says that the gateway logs in to the cloud. */
  skipLogin?: string
  /** The variables that hold a key which replaces the cloud's login. */
  keys?: string[]
  listHosts(env: Environment): string[]
}

const ANTHROPIC: Provider = {
  switch: 'CLAUDE_CODE_USE_GATEWAY',
  account: 'anthropic',
  variables: matchNames('ANTHROPIC_(BASE_URL|API_KEY)|CLAUDE_CODE_OAUTH_TOKEN'),
  address: 'ANTHROPIC_BASE_URL',
  listHosts: () => ['api.anthropic.com'],
}

const BEDROCK: Provider = {
  switch: 'CLAUDE_CODE_USE_BEDROCK',
  account: 'aws',
  variables: matchNames(
    'ANTHROPIC_BEDROCK_(BASE_URL|REGION_PREFIX)|ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION',
    'CLAUDE_CODE_SKIP_BEDROCK_AUTH|AWS_(BEARER_TOKEN_BEDROCK|USE_FIPS_ENDPOINT)',
  ),
  address: 'ANTHROPIC_BEDROCK_BASE_URL',
  skipLogin: 'CLAUDE_CODE_SKIP_BEDROCK_AUTH',
  keys: ['AWS_BEARER_TOKEN_BEDROCK'],
  listHosts(env) {
    const regions = Object.values(selectVariables(env, /AWS_REGION$/))
    // Claude Code asks this service which models the account has.
    const catalog = isOn(env.AWS_USE_FIPS_ENDPOINT) ? 'bedrock-fips' : 'bedrock'
    return regions.flatMap((region) =>
      ['bedrock-runtime', catalog].map((service) => `${service}.${region}.amazonaws.com`),
    )
  },
}

const FOUNDRY: Provider = {
  switch: 'CLAUDE_CODE_USE_FOUNDRY',
  account: 'azure',
  variables: matchNames('ANTHROPIC_FOUNDRY_.+|CLAUDE_CODE_SKIP_FOUNDRY_AUTH'),
  address: 'ANTHROPIC_FOUNDRY_BASE_URL',
  skipLogin: 'CLAUDE_CODE_SKIP_FOUNDRY_AUTH',
  keys: ['ANTHROPIC_FOUNDRY_API_KEY', 'ANTHROPIC_FOUNDRY_AUTH_TOKEN'],
  listHosts: ({ ANTHROPIC_FOUNDRY_RESOURCE: resource }) =>
    resource ? [`${resource}.services.ai.azure.com`] : [],
}

const ANTHROPIC_ON_AWS: Provider = {
  switch: 'CLAUDE_CODE_USE_ANTHROPIC_AWS',
  account: 'aws',
  variables: matchNames('ANTHROPIC_AWS_.+|CLAUDE_CODE_SKIP_ANTHROPIC_AWS_AUTH'),
  address: 'ANTHROPIC_AWS_BASE_URL',
  skipLogin: 'CLAUDE_CODE_SKIP_ANTHROPIC_AWS_AUTH',
  keys: ['ANTHROPIC_AWS_API_KEY'],
  listHosts: ({ AWS_REGION }) => [`aws-external-anthropic.${AWS_REGION}.api.aws`],
}

const MANTLE: Provider = {
  switch: 'CLAUDE_CODE_USE_MANTLE',
  account: 'aws',
  variables: matchNames(
    'ANTHROPIC_BEDROCK_MANTLE_BASE_URL|CLAUDE_CODE_SKIP_MANTLE_AUTH|AWS_BEARER_TOKEN_BEDROCK',
  ),
  address: 'ANTHROPIC_BEDROCK_MANTLE_BASE_URL',
  skipLogin: 'CLAUDE_CODE_SKIP_MANTLE_AUTH',
  keys: ['AWS_BEARER_TOKEN_BEDROCK'],
  listHosts: ({ AWS_REGION }) => [`bedrock-mantle.${AWS_REGION}.api.aws`],
}

const VERTEX_HOSTS: Record<string, string> = {
  global: 'aiplatform.googleapis.com',
  us: 'aiplatform.us.rep.googleapis.com',
  eu: 'aiplatform.eu.rep.googleapis.com',
}

const VERTEX: Provider = {
  switch: 'CLAUDE_CODE_USE_VERTEX',
  account: 'google',
  variables: matchNames(
    'ANTHROPIC_VERTEX_.+|CLAUDE_CODE_SKIP_VERTEX_AUTH|CLOUD_ML_REGION|VERTEX_REGION_.+',
    'GOOGLE_CLOUD_(QUOTA_)?PROJECT|GCLOUD_PROJECT',
  ),
  address: 'ANTHROPIC_VERTEX_BASE_URL',
  skipLogin: 'CLAUDE_CODE_SKIP_VERTEX_AUTH',
  listHosts: (env) =>
    [
      env.CLOUD_ML_REGION ?? 'us-east5',
      ...Object.values(selectVariables(env, /^VERTEX_REGION_/)),
    ].map((region) => VERTEX_HOSTS[region] ?? `${region}-aiplatform.googleapis.com`),
}

/** Claude Code uses the first whose switch is on. */
export const PROVIDERS = [ANTHROPIC, BEDROCK, FOUNDRY, ANTHROPIC_ON_AWS, MANTLE, VERTEX]

/** Usually one. With Bedrock, Claude Code sends some models' requests to Mantle if that is on too. */
export function chooseProviders(env: Environment): [Provider, ...Provider[]] {
  const chosen = PROVIDERS.filter((provider) => isOn(env[provider.switch]))
  const [first = ANTHROPIC] = chosen
  return first === BEDROCK && chosen.includes(MANTLE) ? [BEDROCK, MANTLE] : [first]
}

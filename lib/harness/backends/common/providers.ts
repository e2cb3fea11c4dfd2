/** The hosts of models' providers, which are all that an agent reaches by default. */
import type { Network } from '#schemas/network'
import type { Environment } from '../../../base/process/environment.ts'
import { formatTarget, targetOfUrl } from '../../../kernel/network/hosts.ts'
import { withHosts } from '../../../kernel/sandbox/network.ts'

/** By pi's name for the provider. A name that is not here is tried again without its last `-word`. */
const HOSTS: Record<string, string> = {
  'ant-ling': 'api.ant-ling.com',
  anthropic: 'api.anthropic.com',
  baseten: 'inference.baseten.co',
  cerebras: 'api.cerebras.ai',
  'cloudflare-ai-gateway': 'gateway.ai.cloudflare.com',
  'cloudflare-workers-ai': 'api.cloudflare.com',
  deepseek: 'api.deepseek.com',
  fireworks: 'api.fireworks.ai',
  'github-copilot': '*.githubcopilot.com',
  google: 'generativelanguage.googleapis.com',
  'google-vertex': 'aiplatform.googleapis.com',
  groq: 'api.groq.com',
  huggingface: 'router.huggingface.co',
  'kimi-coding': 'api.kimi.com',
  meta: 'api.meta.ai',
  minimax: 'api.minimax.io',
  'minimax-cn': 'api.minimaxi.com',
  mistral: 'api.mistral.ai',
  moonshotai: 'api.moonshot.ai',
  'moonshotai-cn': 'api.moonshot.cn',
  nvidia: 'integrate.api.nvidia.com',
  openai: 'api.openai.com',
  'openai-codex': 'chatgpt.com',
  opencode: 'opencode.ai',
  openrouter: 'openrouter.ai',
  'qwen-token-plan': 'token-plan.maas.qwencloudapi.com',
  'qwen-token-plan-cn': 'token-plan.maas.qianwenaiapi.com',
  'qwen-token-plan-individual-cn': 'token-plan.maas.qianwenaiapi.com',
  radius: 'radius.pi.dev',
  together: 'api.together.ai',
  'vercel-ai-gateway': 'ai-gateway.vercel.sh',
  xai: 'api.x.ai',
  xiaomi: 'api.xiaomimimo.com',
  'xiaomi-token-plan-ams': 'token-plan-ams.xiaomimimo.com',
  'xiaomi-token-plan-cn': 'token-plan-cn.xiaomimimo.com',
  'xiaomi-token-plan-sgp': 'token-plan-sgp.xiaomimimo.com',
  zai: 'api.z.ai',
  'zai-coding-cn': 'open.bigmodel.cn',
}

/** For a program that Concorde does not know: each provider's variables for a key, and for another address. */
const VARIABLES: [provider: string, key: RegExp, address: RegExp][] = [
  [
    'anthropic',
    /^(?:ANTHROPIC_(?:API_KEY|AUTH_TOKEN)|CLAUDE_CODE_OAUTH_TOKEN)$/,
    /^ANTHROPIC_BASE_URL$/,
  ],
  ['openai', /^(?:OPENAI|CODEX)_API_KEY$/, /^OPENAI_(?:BASE_URL|API_BASE)$/],
  ['google', /^GEMINI_API_KEY$/, /^GOOGLE_GEMINI_BASE_URL$/],
  ...['deepseek', 'groq', 'mistral', 'openrouter', 'xai'].map((name): [string, RegExp, RegExp] => [
    name,
    new RegExp(`^${name}_API_KEY$`, 'i'),
    new RegExp(`^${name}_BASE_URL$`, 'i'),
  ]),
]

export function hostsOfProvider(provider: string): string[] {
  if (Object.hasOwn(HOSTS, provider)) return [`${HOSTS[provider]}:443`]
  return provider.includes('-') ? hostsOfProvider(provider.replace(/-[^-]*$/, '')) : []
}

/** Values that are not URLs are left out. */
export function hostsOfUrls(urls: unknown[]): string[] {
  return urls.flatMap((url) => targetOfUrl(String(url)) ?? []).map(formatTarget)
}

/** The providers that these variables hold a key or an address for. */
export function hostsOfVariables(env: Environment): string[] {
  const valuesOf = (pattern: RegExp) =>
    Object.entries(env).flatMap(([name, value]) => (pattern.test(name) ? value : []))
  return VARIABLES.flatMap(([provider, key, address]) => {
    if (valuesOf(address).length > 0) return hostsOfUrls(valuesOf(address))
    return valuesOf(key).length > 0 ? hostsOfProvider(provider) : []
  })
}

/** Adds the model map's `network` to the provider's hosts. True or false there overrules them. */
export function withSetting(provider: string[], setting: Network = []): Network {
  return Array.isArray(setting) ? withHosts(provider, setting) : setting
}

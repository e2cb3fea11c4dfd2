/** OpenAI's Codex, through the protocol's own adapter, which brings a Codex with it. */
import { join } from 'node:path'
import { parse, stringify } from 'smol-toml'
import { jsonOrUndefined } from '../../../../base/json/json.ts'
import { inherited, withHome } from '../../../../base/process/environment.ts'
import { chosenConfinement } from '../../../../base/programs/confinement.ts'
import { GATEWAY_FOLDER } from '../../../../kernel/sandbox/network.ts'
import { HOME } from '../../../view/view.ts'
import { requireUnexpired } from '../../common/agents.ts'
import type { ApiReport } from '../../common/api-errors.ts'
import { ALL_LEVELS } from '../../common/backend.ts'
import { hostsOfProvider, hostsOfUrls } from '../../common/providers.ts'
import { hookCommand } from '../launch.ts'
import { findStatus } from '../outcome.ts'
import { askForModels, definePreset, type Login, type PresetLaunch } from '../preset.ts'
import type { AgentError } from '../setup.ts'
import { hiddenVariables } from '../shell.ts'
import {
  type Fields,
  fieldsAt,
  listSecretValues,
  loginMissing,
  readExpiry,
  readUserFile,
} from '../user-settings.ts'

/** All that is taken from the user's config.toml, besides the provider's own table. */
const ROUTING = [
  ...['openai_base_url', 'chatgpt_base_url', 'forced_login_method', 'forced_chatgpt_workspace_id'],
  ...['model_context_window', 'model_auto_compact_token_limit', 'service_tier'],
]

const FEATURES_OFF = [
  ...['apps', 'browser_use', 'computer_use', 'goals', 'image_generation', 'memories'],
  ...['plugins', 'remote_plugin', 'shell_snapshot', 'skill_search', 'tool_suggest'],
  ...[
    'api_key_model_discovery',
    'enable_request_compression',
    'unbounded_connection_retries',
    'view_image',
  ],
]

/** Codex words these errors of the API without their HTTP status. */
const API_ERRORS =
  /stream disconnected|connection failed|error sending request|timed out|rate limit|high demand|at capacity|context window|usage polic/i

const RENEW = 'Send Codex one message, which renews the login, or run: codex login'

interface Settings {
  config: Fields
  auth?: Fields
}

export const codex = definePreset<Settings>({
  name: 'codex',
  agent: {
    title: "Codex's ACP adapter",
    program: 'codex-acp',
    package: '@agentclientprotocol/codex-acp',
    oldestTested: '2.13.0',
    folderVariable: 'CODEX_HOME',
    offline: { NO_BROWSER: '1' },
  },
  placeholderId: 'MODEL',
  levels: ALL_LEVELS,
  // The adapter tells Codex to trust every project.
  projectSettings: ['.codex'],
  async listModels() {
    const listing = await askForModels('codex', ['cli', 'debug', 'models', '--bundled'])
    const models = [fieldsAt(jsonOrUndefined(listing)).models].flat().map((each) => fieldsAt(each))
    const ids = models.flatMap(({ slug, visibility }) =>
      visibility === 'list' ? String(slug) : [],
    )
    return { ids, isComplete: false }
  },
  readLogin,
  configure(launch) {
    const { program, id, reasoning, settings, folder } = launch
    const effort = reasoning === 'off' ? 'none' : reasoning
    const mode = 'permission-profile:concorde'
    const env = {
      CODEX_HOME: folder,
      INITIAL_AGENT_MODE: mode,
      // The only hook that it can find is Concorde's.
      CODEX_CONFIG: JSON.stringify({ bypass_hook_trust: true }),
    }
    return {
      argv: [program],
      env,
      files: {
        'config.toml': stringify(buildConfig(launch, effort, env)),
        ...(settings.auth && { 'auth.json': JSON.stringify(settings.auth) }),
      },
      kept: ['sessions'],
      habits: {
        choices: [
          { category: 'mode', value: mode },
          { category: 'model', value: id },
          ...(effort ? [{ category: 'thought_level', value: effort } as const] : []),
        ],
        failureMark: { keys: ['codex', 'threadStatus', 'type'], value: 'systemError' },
        hookLog: join(folder, 'refusals.jsonl'),
        countsReplies: true,
        repeatsUsage: true,
        needsTitle: true,
      },
      readApiError,
    }
  },
})

function buildConfig(launch: PresetLaunch<Settings>, effort: string | null, env: object): Fields {
  const { id, settings, root, folder, hasShell, canWrite } = launch
  const hook = { type: 'command', command: hookCommand(launch.request) }
  const filesystem = {
    ':root': 'read',
    ...(canWrite && { [root]: 'write' }),
    ...(hasShell && { [HOME]: 'write', '/tmp': 'write' }),
    [join(folder, 'auth.json')]: 'deny',
    [join(folder, 'config.toml')]: 'deny',
    [GATEWAY_FOLDER]: 'deny',
  }
  const profile = chosenConfinement().allowsInnerSandbox
    ? { filesystem, network: { enabled: false } }
    : { filesystem: { ':root': 'write' }, network: { enabled: true } }
  return {
    ...settings.config,
    model: id,
    ...(effort && { model_reasoning_effort: effort }),
    // It would ask only to leave its sandbox, and never about a patch in the project.
    approval_policy: 'never',
    hooks: {
      PreToolUse: [{ matcher: hasShell ? 'apply_patch' : 'apply_patch|Bash', hooks: [hook] }],
    },
    default_permissions: 'concorde',
    permissions: { concorde: profile },
    shell_environment_policy: { exclude: hiddenVariables({ ...launch.env, ...env }) },
    allow_login_shell: false,
    cli_auth_credentials_store: 'file',
    agents: { enabled: false },
    tools: { experimental_request_user_input: { enabled: false } },
    web_search: 'disabled',
    project_doc_max_bytes: 0,
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    skills: { include_instructions: false, bundled: { enabled: false } },
    features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
  }
}

function readLogin(): Login<Settings> {
  const folder = withHome(process.env.CODEX_HOME || '~/.codex')
  const file = join(folder, 'config.toml')
  const all = readUserFile(file, parse)
  const user = { ...all, ...fieldsAt(all, 'profiles', String(all.profile)) }
  const config = Object.fromEntries(
    ROUTING.flatMap((key) => (key in user ? [[key, user[key]]] : [])),
  )
  const name = String(user.model_provider ?? 'openai')
  if (name === 'openai') {
    const { isChatGpt, baseUrl, ...login } = readOpenAiLogin(join(folder, 'auth.json'))
    const address = config.openai_base_url ?? baseUrl
    if (address) config.openai_base_url = address
    const hosts = [
      ...(address ? hostsOfUrls([address]) : isChatGpt ? [] : hostsOfProvider('openai')),
      ...(isChatGpt ? hostsOfUrls([config.chatgpt_base_url ?? 'https://chatgpt.com']) : []),
    ]
    return { ...login, settings: { config, auth: login.auth }, env: {}, hosts }
  }

  const provider = fieldsAt(user, 'model_providers', name)
  if (typeof provider.base_url !== 'string' || provider.auth || provider.aws) {
    throw loginMissing(
      `workers cannot use Codex's provider "${name}"`,
      `Give [model_providers.${name}] a base_url, and its key through env_key.`,
      file,
    )
  }
  const variables = [provider.env_key, ...Object.values(fieldsAt(provider, 'env_http_headers'))]
  const env = inherited(variables.filter((each) => typeof each === 'string'))
  const key = provider.env_key && String(provider.env_key)
  if (typeof key === 'string' && !env[key]) {
    throw loginMissing(
      `Codex's provider "${name}" needs ${key}, which is not set`,
      `Set ${key}.`,
      file,
    )
  }
  const login =
    provider.requires_openai_auth && !key ? readOpenAiLogin(join(folder, 'auth.json')) : undefined
  // Concorde retries by the project's limits.
  const table = { ...provider, request_max_retries: 0, stream_max_retries: 0 }
  return {
    settings: {
      config: { ...config, model_provider: name, model_providers: { [name]: table } },
      auth: login?.auth,
    },
    env,
    secrets: [...Object.values(env), ...listSecretValues(provider), ...(login?.secrets ?? [])],
    hosts: hostsOfUrls([provider.base_url]),
    remedy: login?.remedy ?? `Give the provider "${name}" a valid key, in ${key || file}.`,
  }
}

/** In Codex's own order. A worker that used the refresh token would rotate it, and so log the user out. */
function readOpenAiLogin(file: string) {
  const withKey = (key: unknown, remedy: string, baseUrl?: string) => {
    const auth: Fields = { auth_mode: 'apikey', OPENAI_API_KEY: key }
    return { auth, secrets: [key], remedy, baseUrl, isChatGpt: false }
  }
  const { CODEX_API_KEY, OPENAI_API_KEY, OPENAI_BASE_URL } = process.env
  if (CODEX_API_KEY) return withKey(CODEX_API_KEY, 'Give CODEX_API_KEY a valid value.')
  const stored = readUserFile(file)
  const { access_token, id_token, account_id } = fieldsAt(stored, 'tokens')
  const prefersKey = stored.auth_mode
    ? stored.auth_mode === 'apikey'
    : Boolean(stored.OPENAI_API_KEY)
  if (prefersKey) return withKey(stored.OPENAI_API_KEY, 'Run: codex login --with-api-key')
  if (typeof access_token === 'string') {
    requireUnexpired(readExpiry(access_token), file, RENEW)
    const tokens = { access_token, id_token, account_id, refresh_token: '' }
    // These are tokens that Codex leaves to another program to renew.
    const auth: Fields = {
      auth_mode: 'chatgptAuthTokens',
      tokens,
      last_refresh: stored.last_refresh,
    }
    return {
      auth,
      secrets: [access_token, id_token],
      remedy: RENEW,
      baseUrl: undefined,
      isChatGpt: true,
    }
  }
  // Codex itself ignores OPENAI_BASE_URL, but this key may be meant only for that address.
  if (OPENAI_API_KEY)
    return withKey(OPENAI_API_KEY, 'Give OPENAI_API_KEY a valid value.', OPENAI_BASE_URL)
  throw loginMissing(
    'Codex has no login in a file here',
    'Set CODEX_API_KEY, or run codex login with cli_auth_credentials_store = "file" in its config.toml.',
    file,
  )
}

function readApiError({ code, message, data }: AgentError): ApiReport | undefined {
  if (fieldsAt(data).codexErrorInfo === 'usageLimitExceeded') {
    const words = String(fieldsAt(data).message)
    return {
      message: words,
      labels: [/quota exceeded/i.test(words) ? 'insufficient_quota' : 'usage_limit'],
    }
  }
  // Any other error with a code is the adapter's own.
  if (code !== undefined) return undefined
  const status = findStatus(message)
  return status || API_ERRORS.test(message) ? { message, status } : undefined
}

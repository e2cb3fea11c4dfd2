/** opencode, with any of its providers. */
import { randomUUID } from 'node:crypto'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import type { Usage } from '#schemas/trace'
import { Refusal } from '../../../../base/errors/refusal.ts'
import { readIfPresent } from '../../../../base/files/files.ts'
import { isObject, jsonOrUndefined } from '../../../../base/json/json.ts'
import { inherited, withHome } from '../../../../base/process/environment.ts'
import { modelMapFile } from '../../../../base/programs/model-map.ts'
import { sumUsage } from '../../../../kernel/records/usage.ts'
import { requireUnexpired } from '../../common/agents.ts'
import type { ApiReport } from '../../common/api-errors.ts'
import { ALL_LEVELS } from '../../common/backend.ts'
import { hostsOfProvider, hostsOfUrls } from '../../common/providers.ts'
import { readRetryHeaders } from '../../common/retry-time.ts'
import { askForModels, definePreset, type Login, type PresetLaunch } from '../preset.ts'
import type { Facts } from '../setup.ts'
import { type Fields, fieldsAt, listSecretValues, readUserFile } from '../user-settings.ts'

const ARCHIVE = 'session.json'
const OUTPUTS = 'data/opencode/tool-output'
const RENEW = 'Send opencode one message, which renews the login, or run: opencode auth login'

const SWITCHES = ['PROJECT_CONFIG', 'CLAUDE_CODE', 'EXTERNAL_SKILLS', 'LSP_DOWNLOAD', 'PRUNE']

/** It would spend seconds at each start on installing its package for plugins. */
const NO_INSTALL = {
  'config/opencode/node_modules/.keep': '',
  'config/opencode/package-lock.json': JSON.stringify({
    packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
  }),
}

interface Settings {
  provider: string
  /** The provider's entry in the user's configuration, in the stored logins, and in the list of models. */
  config: Fields
  auth: Fields | undefined
  catalogue: Fields | undefined
}

export const opencode = definePreset<Settings>({
  name: 'opencode',
  agent: {
    title: 'opencode',
    program: 'opencode',
    package: 'opencode-ai',
    oldestTested: '1.19.5',
    folderVariable: 'XDG_DATA_HOME',
    offline: {
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_PURE: '1',
      npm_config_offline: 'true',
    },
  },
  placeholderId: 'PROVIDER/MODEL',
  levels: ALL_LEVELS,
  // It runs a project's plugins whatever its switches say.
  projectSettings: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  async listModels() {
    const listing = await askForModels('opencode', ['models'])
    return { ids: listing.match(/^[^\s/]+\/\S+$/gm) ?? [], isComplete: true }
  },
  readLogin,
  configure(launch) {
    const { program, id, reasoning, folder, settings } = launch
    const { provider, auth, catalogue } = settings
    const effort = reasoning === 'off' ? 'none' : reasoning
    const folders = ['config', 'data', 'cache', 'state'].map((name) => [
      `XDG_${name.toUpperCase()}_HOME`,
      join(folder, name),
    ])
    return {
      argv: [program, 'acp'],
      env: {
        ...Object.fromEntries([
          ...folders,
          ...SWITCHES.map((name) => [`OPENCODE_DISABLE_${name}`, '1']),
        ]),
        // It serves its own settings on a loopback port, which others may share.
        OPENCODE_SERVER_PASSWORD: randomUUID(),
        OPENCODE_CONFIG_CONTENT: JSON.stringify(buildConfig(launch)),
        OPENCODE_AUTH_CONTENT: JSON.stringify({ [provider]: auth }),
      },
      files: {
        ...NO_INSTALL,
        ...(catalogue && {
          'cache/opencode/models.json': JSON.stringify({ [provider]: catalogue }),
        }),
      },
      kept: [ARCHIVE, OUTPUTS],
      habits: {
        choices: [
          { category: 'model', value: id },
          ...(effort ? [{ category: 'thought_level', value: effort } as const] : []),
        ],
        announcesWrites: true,
        outputFolder: join(folder, OUTPUTS),
        // Its database could not be redacted. The export also has what the protocol leaves out.
        archive: {
          file: join(folder, ARCHIVE),
          load: [program, 'import'],
          save: [program, 'export'],
        },
      },
      readApiError: (_, facts) => readApiError(facts),
      readUsage,
    }
  },
})

function buildConfig({ id, settings, shell, canWrite, hasShell }: PresetLaunch<Settings>): object {
  const { provider, config } = settings
  return {
    model: id,
    small_model: id,
    enabled_providers: [provider],
    provider: { [provider]: config },
    shell,
    permission: {
      '*': 'deny',
      // Concorde judges these by where a path really leads.
      ...{ read: 'ask', grep: 'ask', glob: 'ask', external_directory: 'allow' },
      ...(canWrite && { edit: 'ask' }),
      ...(hasShell && { bash: 'allow' }),
    },
    agent: { title: { disable: true } },
    ...{ share: 'disabled', snapshot: false, formatter: false, lsp: false },
  }
}

function readLogin(id: string): Login<Settings> {
  const [, provider, model = ''] = /^([^/]+)\/(.+)/.exec(id) ?? []
  if (!provider) {
    throw new Refusal({
      code: 'model_map_invalid',
      detail: `a model's id on opencode is PROVIDER/MODEL, but the map gives "${id}"`,
      remedy: 'Take one from: concorde models --available --backend opencode',
      location: { path: modelMapFile() },
    })
  }
  const config = readProviderConfig(provider)
  const authFile = join(userFolder('DATA', '.local/share'), 'auth.json')
  const logins = jsonOrUndefined(process.env.OPENCODE_AUTH_CONTENT ?? '') ?? readUserFile(authFile)
  const stored = fieldsAt(logins, provider)
  const isOAuth = stored.type === 'oauth'
  if (isOAuth) requireUnexpired(stored.expires, authFile, RENEW)
  // GitHub's token never expires, and opencode keeps it as the refresh token.
  const isRenewable = isOAuth && stored.refresh !== stored.access
  // A worker that used the refresh token would rotate it, and so log the user out.
  const auth = isRenewable ? { ...stored, refresh: '', expires: Number.MAX_SAFE_INTEGER } : stored

  const cached = readIfPresent(join(userFolder('CACHE', '.cache'), 'models.json'))
  const catalogue = fieldsAt(jsonOrUndefined(cached?.toString() ?? ''), provider)
  const usual = `${provider.toUpperCase().replaceAll('-', '_')}_API_KEY`
  const variables = [config.env ?? catalogue.env ?? usual].flat().map(String)
  const addressVariable = usual.replace(/API_KEY$/, 'BASE_URL')
  const env = inherited([...variables, addressVariable])
  const [address] = [
    fieldsAt(config, 'options').baseURL,
    fieldsAt(config, 'models', model, 'provider').api,
    config.api,
    fieldsAt(catalogue, 'models', model, 'provider').api,
    catalogue.api,
    env[addressVariable],
  ].filter(Boolean)
  return {
    settings: {
      provider,
      config,
      auth: auth.type ? auth : undefined,
      catalogue: catalogue.id ? catalogue : undefined,
    },
    env,
    secrets: listSecretValues([config.options, config.models, auth]),
    hosts: [
      ...(address ? hostsOfUrls([address]) : hostsOfProvider(provider)),
      ...(isOAuth && provider === 'openai' ? hostsOfProvider('openai-codex') : []),
    ],
    remedy: isOAuth ? RENEW : `Give opencode a valid key for ${provider}: opencode auth login`,
  }
}

/** Later files win, as in opencode. A project's own opencode.json is not among them. */
function readProviderConfig(provider: string): Fields {
  const {
    OPENCODE_CONFIG: file,
    OPENCODE_CONFIG_DIR: extra,
    OPENCODE_CONFIG_CONTENT: content,
  } = process.env
  const own = userFolder('CONFIG', '.config')
  const filesIn = (folder?: string) =>
    folder ? ['opencode.json', 'opencode.jsonc'].map((name) => join(folder, name)) : []
  const files = [
    join(own, 'config.json'),
    ...filesIn(own),
    ...(file ? [file] : []),
    ...filesIn(join(homedir(), '.opencode')),
    ...filesIn(extra),
  ]
  return [
    ...files.map((path) =>
      fillIn(fieldsAt(readUserFile(path), 'provider', provider), dirname(path)),
    ),
    fillIn(fieldsAt(jsonOrUndefined(content ?? ''), 'provider', provider), '.'),
  ].reduce(merge)
}

/** Replaces `{env:NAME}` and `{file:PATH}`, which the agent could not reach. */
function fillIn(fields: Fields, folder: string): Fields {
  const read = (_: string, kind: string, name: string) =>
    kind === 'env'
      ? (process.env[name] ?? '')
      : (readIfPresent(resolve(folder, withHome(name)))
          ?.toString()
          .trim() ?? '')
  return JSON.parse(JSON.stringify(fields), (_, value) =>
    typeof value === 'string' ? value.replace(/\{(env|file):([^}]+)\}/g, read) : value,
  )
}

function merge(earlier: Fields, later: Fields): Fields {
  const merged = Object.entries(later).map(([key, value]) => [
    key,
    isObject(value) ? merge(fieldsAt(earlier, key), value) : value,
  ])
  return { ...earlier, ...Object.fromEntries(merged) }
}

function userFolder(kind: string, usual: string): string {
  return join(process.env[`XDG_${kind}_HOME`] || join(homedir(), usual), 'opencode')
}

/** The replies that this launch added to the conversation. */
function listReplies({ archive, startedAt }: Facts): Fields[] {
  return [fieldsAt(archive).messages ?? []]
    .flat()
    .map((message) => fieldsAt(message, 'info'))
    .filter(
      (info) => info.role === 'assistant' && Number(fieldsAt(info, 'time').created) >= startedAt,
    )
}

/** Through the protocol, it reports only the tokens of each turn's last reply. */
function readUsage({ turns, cost_usd }: Partial<Usage>, facts: Facts): Partial<Usage> {
  const total = sumUsage(
    listReplies(facts).map((info) => {
      const [tokens, cache] = [fieldsAt(info, 'tokens'), fieldsAt(info, 'tokens', 'cache')]
      return {
        tokens_in: Number(tokens.input),
        tokens_out: Number(tokens.output) + Number(tokens.reasoning ?? 0),
        tokens_cache_read: Number(cache.read),
        tokens_cache_write: Number(cache.write),
        cost_usd: Number(info.cost),
      }
    }),
  )
  // It gives the price 0 for a model whose price it does not know.
  return { ...total, turns, cost_usd: total.cost_usd || cost_usd }
}

function readApiError(facts: Facts): ApiReport | undefined {
  const { name, data } = fieldsAt(listReplies(facts).at(-1), 'error')
  const { message, statusCode, responseBody, responseHeaders } = fieldsAt(data)
  if (name === 'ContextOverflowError')
    return { message: String(message), labels: ['prompt_too_long'] }
  if (name !== 'APIError') return undefined
  return {
    message: String(message),
    status: Number(statusCode) || undefined,
    labels: [responseBody],
    retryAt: readRetryHeaders(fieldsAt(responseHeaders) as Record<string, string>),
  }
}

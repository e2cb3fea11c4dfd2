/** Google's Gemini CLI. */
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { Refusal } from '../../../../base/errors/refusal.ts'
import { readIfPresent } from '../../../../base/files/files.ts'
import type { Environment } from '../../../../base/process/environment.ts'
import { findAgent } from '../../../../base/programs/agents.ts'
import { parseEnvFile } from '../../../../base/secrets/env-file.ts'
import { requireUnexpired } from '../../common/agents.ts'
import type { ApiReport } from '../../common/api-errors.ts'
import { HISTORY_FOLDER } from '../../common/folders.ts'
import { hostsOfProvider, hostsOfUrls } from '../../common/providers.ts'
import { definePreset, type Login, type PresetLaunch } from '../preset.ts'
import type { AgentError, Facts } from '../setup.ts'
import { fieldsAt, loginMissing, readUserFile } from '../user-settings.ts'

const RENEW = 'Send Gemini CLI one message, which renews the login.'

/** The way in which the user logs in, by Gemini CLI's name for it. */
type AuthType = string

export const gemini = definePreset<AuthType>({
  name: 'gemini',
  agent: {
    title: 'Gemini CLI',
    program: 'gemini',
    package: '@google/gemini-cli',
    oldestTested: '0.72.0',
    folderVariable: 'GEMINI_CLI_HOME',
    offline: { GEMINI_CLI_NO_RELAUNCH: '1', NO_BROWSER: '1' },
    suggestedId: 'pro',
  },
  placeholderId: 'MODEL',
  levels: ['minimal', 'low', 'medium', 'high'],
  async listModels() {
    findAgent('gemini')
    // It has no command that lists models. It takes these aliases, and any model's full id.
    return { ids: ['flash', 'flash-lite', 'pro'], isComplete: false }
  },
  readLogin,
  configure(launch) {
    const { program, id, folder, root, shell } = launch
    return {
      argv: [program, '--acp', `--model=${id}`],
      env: { GEMINI_CLI_HOME: folder },
      files: {
        '.gemini/settings.json': JSON.stringify(buildSettings(launch)),
        // It loads no settings, hooks, skills or .env from a folder that is not trusted.
        '.gemini/trustedFolders.json': JSON.stringify({ [root]: 'DO_NOT_TRUST' }),
        '.gemini/projects.json': JSON.stringify({ projects: { [root]: 'project' } }),
      },
      kept: ['.gemini/tmp/project/chats', '.gemini/tmp/project/tool-outputs'],
      habits: {
        programFolder: dirname(shell),
        outputFolder: join(folder, '.gemini/tmp/project/tool-outputs'),
        countsReplies: true,
      },
      readApiError,
      stopLabels: { max_tokens: 'prompt_too_long' },
      // Its input tokens include those that came from the cache.
      readUsage: (usage) => ({
        ...usage,
        tokens_in: usage.tokens_in && usage.tokens_in - (usage.tokens_cache_read ?? 0),
      }),
      findOtherModel: (facts) => findOtherModel(id, facts),
    }
  },
})

function buildSettings(launch: PresetLaunch<AuthType>): object {
  const { id, reasoning, settings: selectedType, canWrite, hasShell, request } = launch
  const tools = [
    ...['read_file', 'list_directory', 'glob', 'grep_search'],
    ...(canWrite ? ['write_file', 'replace'] : []),
    ...(hasShell ? ['run_shell_command'] : []),
  ]
  const thinkingConfig = { thinkingLevel: reasoning?.toUpperCase() }
  return {
    security: { auth: { selectedType } },
    tools: {
      core: tools,
      confirmationRequired: tools,
      shell: { enableInteractiveShell: false },
    },
    // Concorde retries by the project's limits.
    general: {
      maxAttempts: 1,
      enableAutoUpdate: false,
      enableAutoUpdateNotification: false,
      plan: { enabled: false },
      sessionRetention: { enabled: false },
      topicUpdateNarration: false,
    },
    context: {
      fileName: 'no-context-file',
      includeDirectories: [request.paths.inside(HISTORY_FOLDER)],
    },
    model: { disableLoopDetection: true },
    modelConfigs: {
      // It would replace some models with newer ones.
      modelIdResolutions: isAlias(id) ? {} : { [id]: { default: id, contexts: [] } },
      customOverrides: reasoning
        ? [{ match: { model: id }, modelConfig: { generateContentConfig: { thinkingConfig } } }]
        : [],
    },
    experimental: { enableAgents: false, dynamicModelConfiguration: !isAlias(id) },
    skills: { enabled: false },
    hooksConfig: { enabled: false },
    advanced: { ignoreLocalEnv: true },
    privacy: { usageStatisticsEnabled: false },
  }
}

function readLogin(id: string, reasoning: string | null): Login<AuthType> {
  if (reasoning && (id.startsWith('gemini-2') || isAlias(id))) {
    throw new Refusal({
      code: 'config_invalid',
      detail: `a reasoning level needs the full id of a model from Gemini 3 on, but the map gives "${id}"`,
      remedy: 'Remove "reasoning" for this model in .concorde/workers.json.',
    })
  }
  const home = process.env.GEMINI_CLI_HOME || homedir()
  const file = join(home, '.gemini/settings.json')
  const envFile = readIfPresent(join(home, '.gemini/.env')) ?? readIfPresent(join(home, '.env'))
  const all = { ...Object.fromEntries(envFile ? parseEnvFile(envFile) : []), ...process.env }
  const pick = (...names: string[]): Environment =>
    Object.fromEntries(
      [
        ...names,
        'GEMINI_CLI_CUSTOM_HEADERS',
        'GEMINI_API_KEY_AUTH_MECHANISM',
        'GOOGLE_GENAI_API_VERSION',
      ].flatMap((name) => (all[name] ? [[name, all[name]]] : [])),
    )
  const withKey = (type: string, key: string, env: Environment, hosts: string[]) => {
    if (!env[key] && type !== 'gateway') {
      const remedy = `Set ${key}. Workers cannot use a key in the keyring, or Google Cloud's default credentials.`
      throw loginMissing(`Gemini CLI logs in by "${type}", and ${key} is not set`, remedy, file)
    }
    return { settings: type, env, secrets: [env[key]], hosts, remedy: `Give ${key} a valid value.` }
  }
  const hostsOr = (address: string | undefined, usual: string[]) =>
    address ? hostsOfUrls([address]) : usual

  const type =
    fieldsAt(readUserFile(file), 'security', 'auth').selectedType ??
    (all.GOOGLE_GENAI_USE_GCA === 'true'
      ? 'oauth-personal'
      : all.GOOGLE_GENAI_USE_VERTEXAI === 'true'
        ? 'vertex-ai'
        : 'gemini-api-key')
  if (type === 'gemini-api-key' || type === 'gateway') {
    const env = pick('GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL')
    return withKey(
      type,
      'GEMINI_API_KEY',
      env,
      hostsOr(env.GOOGLE_GEMINI_BASE_URL, hostsOfProvider('google')),
    )
  }
  if (type === 'vertex-ai') {
    const env = pick('GOOGLE_API_KEY', 'GOOGLE_VERTEX_BASE_URL')
    return withKey(
      type,
      'GOOGLE_API_KEY',
      env,
      hostsOr(env.GOOGLE_VERTEX_BASE_URL, hostsOfProvider('google-vertex')),
    )
  }
  if (type !== 'oauth-personal') {
    throw loginMissing(
      `workers cannot log in to Gemini CLI by "${type}"`,
      'Use an API key, or a Google account.',
      file,
    )
  }
  const token =
    all.GOOGLE_CLOUD_ACCESS_TOKEN || readAccessToken(join(home, '.gemini/oauth_creds.json'))
  const env = pick('GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_PROJECT_ID', 'CODE_ASSIST_ENDPOINT')
  return {
    settings: type,
    env: { ...env, GOOGLE_GENAI_USE_GCA: 'true', GOOGLE_CLOUD_ACCESS_TOKEN: token },
    secrets: [token],
    // It asks the second for the account's name.
    hosts: hostsOr(env.CODE_ASSIST_ENDPOINT, [
      'cloudcode-pa.googleapis.com:443',
      'www.googleapis.com:443',
    ]),
    remedy: RENEW,
  }
}

/** The refresh token stays with the user. */
function readAccessToken(file: string): string {
  const { access_token, expiry_date } = readUserFile(file)
  if (typeof access_token !== 'string') {
    throw loginMissing(
      'Gemini CLI has no login in a file here',
      'Start gemini and log in, or use an API key.',
      file,
    )
  }
  requireUnexpired(expiry_date, file, RENEW)
  return access_token
}

/** The code is the HTTP status. But it is also 500 for an unknown model, and for its own errors. */
function readApiError({ code = 0, message }: AgentError): ApiReport | undefined {
  if (code === 500 && !/"code\\?": ?500/.test(message)) {
    return /fetch failed|terminated|socket|timed? ?out/i.test(message) ? { message } : undefined
  }
  return code >= 400 && code < 600 ? { message, status: code } : undefined
}

function findOtherModel(id: string, { responses }: Facts): string | undefined {
  if (isAlias(id)) return undefined
  return responses
    .flatMap(({ _meta }) => fieldsAt(_meta, 'quota').model_usage ?? [])
    .map((each) => String(fieldsAt(each).model))
    .find((model) => !model.startsWith(id))
}

/** An alias leaves the choice of the model to Gemini CLI. */
function isAlias(id: string): boolean {
  return /^(?:pro|flash|flash-lite|auto.*)$/.test(id)
}

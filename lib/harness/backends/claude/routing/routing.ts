/** Works out where the user's own Claude Code would send its requests, so that a worker does the same. */
import { join } from 'node:path'
import { Refusal } from '../../../../base/errors/refusal.ts'
import { isObject } from '../../../../base/json/json.ts'
import type { Environment } from '../../../../base/process/environment.ts'
import type { Project } from '../../../../base/project/project.ts'
import { NETWORK_VARIABLES } from '../../../../kernel/sandbox/network.ts'
import { type Account, chooseProviders, PROVIDERS, type Provider } from './providers.ts'
import { invalidSettings, LOCAL_SETTINGS, readSources, type Source } from './sources.ts'
import { isOn, matchNames, REQUEST, selectVariables, TUNING } from './variables.ts'

export interface Routing {
  providers: [Provider, ...Provider[]]
  /** The shell's variables, with those of the settings over them. None is empty. */
  env: Environment
  /** The settings that name a command. Only the user can have written them. */
  commands: Partial<Record<CommandName, string>>
  modelOverrides: Record<string, string>
  /** The file that sets a variable or a setting. Undefined for the shell. */
  locate(name: string): { path: string } | undefined
}

const COMMANDS = {
  anthropic: ['apiKeyHelper', 'customHeadersHelper'],
  aws: ['awsCredentialExport', 'awsAuthRefresh'],
  google: ['gcpAuthRefresh'],
  azure: [],
} as const

export type CommandName = (typeof COMMANDS)[Account][number]

/** The variables that say whose login is used, or where it is fetched. */
const LOGIN_VARIABLES: Record<Account, RegExp> = {
  anthropic: /^ANTHROPIC_(PROFILE|FEDERATION_RULE_ID)$/,
  aws: /^AWS_/,
  google: /^(GOOGLE_APPLICATION_CREDENTIALS|CLOUDSDK_.+)$/,
  azure: /^AZURE_/,
}

const OTHER_PROVIDER = 'CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD'
const UNSUPPORTED_VARIABLES = ['ANTHROPIC_UNIX_SOCKET', 'CLAUDE_CODE_CUSTOM_OAUTH_URL']
const UNSUPPORTED_SETTINGS = [
  'forceLoginGatewayUrl',
  'policyHelper',
  'policyHelpers',
  'proxyAuthHelper',
]

export async function readRouting(project: Project): Promise<Routing> {
  const sources = await readSources(project)
  const own = sources.map((source) => (source.isUsers ? source : keepTuning(source)))
  const merged = mergeSources(own)
  const { env, settings } = merged
  const providers = chooseProviders(env)
  const locateIn = (list: Source[], name: string) => {
    const path = list.findLast((each) => name in each.env || name in each.settings)?.path
    return path ? { path } : undefined
  }
  const locate = (name: string) => locateIn(own, name)

  const overruled = listDifferences(merged, mergeSources(sources), providers)
  if (overruled[0]) {
    const location = locateIn(sources, overruled[0])
    const inSameFile = overruled.filter((name) => locateIn(sources, name)?.path === location?.path)
    throw routingUntrusted(inSameFile, location, project)
  }
  const [unsupported] = [
    ...(isOn(env[OTHER_PROVIDER]) ? [OTHER_PROVIDER] : []),
    ...UNSUPPORTED_VARIABLES.filter((name) => env[name]),
    ...UNSUPPORTED_SETTINGS.filter((name) => settings[name]),
  ]
  if (unsupported) throw routingUnsupported(unsupported, locate(unsupported))

  const commands: Routing['commands'] = {}
  for (const name of Object.values(COMMANDS).flat()) {
    const command = settings[name] ?? ''
    if (typeof command !== 'string' || command.includes('\0')) {
      throw invalidSettings(`"${name}" should be a command`, locate(name))
    }
    if (command.trim()) commands[name] = command
  }
  return { providers, env, commands, modelOverrides: mergeOverrides(own), locate }
}

export function routingUnsupported(what: string, location?: { path: string }): Refusal {
  return new Refusal({
    code: 'routing_unsupported',
    reason: 'environment',
    detail: `your Claude Code uses ${what}, which Concorde cannot pass on to a worker`,
    remedy:
      'Use a provider and a login that concorde help claude lists, or choose another backend.',
    location,
  })
}

function keepTuning({ env, settings: { modelOverrides }, ...source }: Source): Source {
  const tuning = Object.entries(env).filter(([name]) => TUNING.test(name))
  return { ...source, env: Object.fromEntries(tuning), settings: { modelOverrides } }
}

/** An empty value unsets the variable of an earlier source. */
function mergeSources(sources: Source[]): Pick<Source, 'env' | 'settings'> {
  return {
    env: selectVariables(Object.assign({}, ...sources.map(({ env }) => env)), /./),
    settings: Object.assign({}, ...sources.map(({ settings }) => settings)),
  }
}

/** One value of the wrong type would make Claude Code ignore all of the worker's settings. */
function mergeOverrides(sources: Source[]): Environment {
  const merged = {}
  for (const { path, settings } of sources) {
    const ids = settings.modelOverrides ?? {}
    if (!isObject(ids) || Object.values(ids).some((id) => typeof id !== 'string')) {
      throw invalidSettings(
        '"modelOverrides" should be an object of strings',
        path ? { path } : undefined,
      )
    }
    Object.assign(merged, ids)
  }
  return merged
}

/** What the files that are not the user's would change about the provider, the login or the way there. */
function listDifferences(
  own: ReturnType<typeof mergeSources>,
  all: ReturnType<typeof mergeSources>,
  providers: Provider[],
): string[] {
  const switches = [...PROVIDERS.map((provider) => provider.switch), OTHER_PROVIDER]
  const variables = selectVariables(
    { ...own.env, ...all.env },
    REQUEST,
    matchNames(...NETWORK_VARIABLES, ...UNSUPPORTED_VARIABLES),
    ...providers.flatMap(({ variables, account }) => [variables, LOGIN_VARIABLES[account]]),
  )
  const settings = new Set([
    ...COMMANDS.anthropic,
    ...providers.flatMap(({ account }) => COMMANDS[account]),
    ...UNSUPPORTED_SETTINGS,
  ])
  return [
    ...switches.filter((name) => isOn(own.env[name]) !== isOn(all.env[name])),
    ...Object.keys(variables).filter((name) => own.env[name] !== all.env[name]),
    ...[...settings].filter((name) => (own.settings[name] || '') !== (all.settings[name] || '')),
  ]
}

function routingUntrusted(
  names: string[],
  location: { path: string } | undefined,
  project: Project,
) {
  const local = join(project.primary, LOCAL_SETTINGS)
  return new Refusal({
    code: 'routing_untrusted',
    reason: 'decision',
    detail: `this file sets ${names.join(', ')} for Claude Code, but only your own settings may choose a worker's provider or login`,
    remedy:
      location?.path === local
        ? `If you trust the file, take it out of Git with: git rm --cached ${LOCAL_SETTINGS}`
        : `If you trust the values, copy them to ${local}, and do not commit that file. Other values there overrule them.`,
    location,
  })
}

/** Makes a backend of an agent that speaks the Agent Client Protocol. Each file in presets/ calls this. */

import { isDeepStrictEqual } from 'node:util'
import type { Reasoning } from '#schemas/workers'
import type { Environment } from '../../../base/process/environment.ts'
import { runProgram } from '../../../base/process/run.ts'
import { findNode } from '../../../base/process/search-path.ts'
import {
  AGENTS,
  type AgentFacts,
  type AgentName,
  findAgent,
} from '../../../base/programs/agents.ts'
import { findSecretsIn } from '../../../base/secrets/sources.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { needsOfProgram } from '../../../kernel/machine/toolchains.ts'
import { abilitiesOf, agentFailed, requireToolGuard } from '../common/agents.ts'
import type { Agent, AgentSettings, Backend, LaunchRequest } from '../common/backend.ts'
import { withSetting } from '../common/providers.ts'
import { CLIENT, launchAgent } from './launch.ts'
import { OWN_FOLDER, type Setup, SHELL } from './setup.ts'

export interface Preset<Settings> extends Pick<Backend, 'placeholderId' | 'listModels'> {
  name: AgentName
  agent: AgentFacts
  levels: Reasoning[]
  /** Paths in the project from which the agent cannot be kept from loading settings. The view lacks them. */
  projectSettings?: string[]
  /** Reads the user's login and provider for this model, or refuses. */
  readLogin(id: string, reasoning: string | null): Login<Settings> | Promise<Login<Settings>>
  configure(launch: PresetLaunch<Settings>): Omit<Setup, 'name' | 'title'>
}

export interface Login<Settings> {
  /** Whatever `configure` needs of the user's files. */
  settings: Settings
  env: Environment
  /** The keys and tokens among `settings`. Those in `env` are found by themselves. */
  secrets: unknown[]
  hosts: string[]
  /** What the user can do if the provider rejects the login. */
  remedy: string
}

/** All paths are as the agent sees them. */
export interface PresetLaunch<Settings> extends ReturnType<typeof abilitiesOf> {
  program: string
  id: string
  reasoning: string | null
  settings: Settings
  env: Environment
  root: string
  /** For its settings and sessions. */
  folder: string
  shell: string
  request: LaunchRequest
}

/** Agents run Git by themselves, and Git runs the programs that a worker's own `.git/config` names. */
const WITHOUT_GIT = { GIT_DIR: '/nonexistent' }

export function definePreset<Settings>(preset: Preset<Settings>): Backend {
  const { name, agent, placeholderId, levels, listModels } = preset
  return {
    ...{ agent, placeholderId, levels, listModels },
    toolGuard: CLIENT,
    findProgram: () => findAgent(name),
    prepare: (settings) => prepare(preset, settings),
  }
}

/** Returns what the agent prints. It runs outside the project, whose settings workers do not get either. */
export async function askForModels(name: AgentName, args: string[]): Promise<string> {
  const { title, program, offline } = AGENTS[name]
  const { stdout, failure } = await runProgram([findAgent(name), ...args], {
    cwd: '/',
    env: { ...process.env, ...offline },
    timeoutSeconds: 60,
  })
  if (!failure) return stdout
  const remedy = `Check that this works: ${shellCommand([program, ...args])}`
  throw agentFailed(name, `${title} could not list its models: ${failure}`, '', remedy)
}

async function prepare<Settings>(
  preset: Preset<Settings>,
  { model, id, network, reasoning, grant }: AgentSettings,
): Promise<Agent> {
  const {
    name,
    agent: { title, offline },
    projectSettings,
  } = preset
  const program = findAgent(name)
  requireToolGuard(CLIENT)
  let login = await preset.readLogin(id, reasoning)
  const findSecrets = () => [
    ...findSecretsIn(login.env, 'passed'),
    ...login.secrets.flatMap((key) =>
      typeof key === 'string' ? findSecretsIn({ [`${title}'s login`]: key }, 'credential') : [],
    ),
  ]
  return {
    access: {
      network: withSetting(login.hosts, network),
      offline: true,
      read: [program, findNode()].flatMap(needsOfProgram),
      hidden: projectSettings,
      env: {},
    },
    secrets: findSecrets(),
    networkSetting: { place: `"${model}"`, value: network },
    login: {
      remedy: login.remedy,
      async reload() {
        const earlier = login
        login = await preset.readLogin(id, reasoning)
        return isDeepStrictEqual(login, earlier) ? undefined : findSecrets()
      },
    },
    launch(request) {
      const inside = (path: string) => request.paths.inside(path)
      const env = { ...login.env, ...offline, ...WITHOUT_GIT }
      const setup = preset.configure({
        ...{
          program,
          id,
          reasoning,
          settings: login.settings,
          env,
          request,
          ...abilitiesOf(grant),
        },
        ...{ root: inside(request.root), folder: inside(OWN_FOLDER), shell: inside(SHELL) },
      })
      const habits = { ...setup.habits, projectSettings }
      return launchAgent({ ...setup, name, title, habits, env: { ...env, ...setup.env } }, request)
    },
  }
}

import { mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import systemPrompt from '../../../../share/prompts/harness/pi-system.md'
import { Refusal } from '../../../base/errors/refusal.ts'
import { readIfPresent, replaceFile, replaceJson } from '../../../base/files/files.ts'
import { jsonOrUndefined } from '../../../base/json/json.ts'
import { boundaryOf } from '../../../base/ownership/levels.ts'
import { findAgent } from '../../../base/programs/agents.ts'
import { nestedIsolation, requireBubblewrap } from '../../../base/programs/bubblewrap.ts'
import { chosenConfinement } from '../../../base/programs/confinement.ts'
import { modelMapFile } from '../../../base/programs/model-map.ts'
import { redact } from '../../../base/secrets/known.ts'
import type { Secret } from '../../../base/secrets/secrets.ts'
import { findSecretsIn } from '../../../base/secrets/sources.ts'
import { needsOfProgram } from '../../../kernel/machine/toolchains.ts'
import { type Mount, readOnly, writable } from '../../../kernel/sandbox/mounts.ts'
import { GATEWAY_VARIABLES, NETWORK_VARIABLES } from '../../../kernel/sandbox/network.ts'
import { THROUGH_SHELL, writeReaper } from '../../../kernel/sandbox/process-tree.ts'
import { abilitiesOf, requireToolGuard } from '../common/agents.ts'
import {
  type Agent,
  type AgentSettings,
  ALL_LEVELS,
  type Backend,
  type Launch,
  type LaunchRequest,
} from '../common/backend.ts'
import { AGENT_FOLDER } from '../common/folders.ts'
import { withSetting } from '../common/providers.ts'
import { restoreOutputs, saveOutputs } from '../common/saved-outputs.ts'
import { rewriteSession } from '../common/session-paths.ts'
import { createActivityReader } from './activity.ts'
import { Events } from './events.ts'
import { findPiHosts } from './hosts.ts'
import { type Login, readPiLogin } from './login.ts'
import { listModels } from './models.ts'
import {
  LAST_RESPONSE,
  type LastResponse,
  PATHS_IN_VIEW,
  type Policy,
  RESULT_TOOL,
} from './policy.ts'
import { inlineReferences } from './schema.ts'

/** The bundle is .mjs because pi loads extensions only as ES modules. */
const EXTENSION = {
  source: 'lib/harness/backends/pi/extension/main.ts',
  bundle: 'dist/lib/pi-extension.mjs',
}

const SESSION = 'session.jsonl'
const SWITCHES = {
  PI_CODING_AGENT_DIR: PATHS_IN_VIEW.agent,
  PI_OFFLINE: '1',
  CONCORDE_POLICY: PATHS_IN_VIEW.policy,
  NODE_COMPILE_CACHE: PATHS_IN_VIEW.cache,
}

interface Setup {
  program: string
  extension: string
  model: string
  reasoning: string | null
  login: Login
}

export const pi: Backend = {
  agent: {
    title: 'pi',
    program: 'pi',
    package: '@earendil-works/pi-coding-agent',
    oldestTested: '0.74.2',
    folderVariable: 'PI_CODING_AGENT_DIR',
    offline: { PI_OFFLINE: '1' },
    reportsCost: true,
  },
  findProgram: () => findAgent('pi'),
  placeholderId: 'PROVIDER/MODEL',
  levels: ALL_LEVELS,
  toolGuard: EXTENSION,
  listModels,
  prepare,
}

async function prepare(settings: AgentSettings): Promise<Agent> {
  const { id: model, network, reasoning } = settings
  const program = findAgent('pi')
  const extension = requireToolGuard(EXTENSION)
  const provider = providerOf(model)
  let login = await readPiLogin(provider)
  const hosts = findPiHosts(provider, model.slice(provider.length + 1), login)
  return {
    access: {
      network: withSetting(hosts, network),
      offline: true,
      read: [
        program,
        ...(chosenConfinement().allowsInnerSandbox ? [requireBubblewrap()] : []),
      ].flatMap(needsOfProgram),
      env: login.env,
    },
    secrets: secretsOf(login),
    networkSetting: { place: `"${settings.model}"`, value: network },
    login: {
      remedy: login.remedy,
      async reload() {
        const earlier = login
        login = await readPiLogin(provider)
        return isDeepStrictEqual(login, earlier) ? undefined : secretsOf(login)
      },
    },
    launch: (request) => launch({ program, extension, model, reasoning, login }, request),
  }
}

function secretsOf({ secrets }: Login): Secret[] {
  return secrets.flatMap((key) => findSecretsIn({ "pi's login": key }, 'credential'))
}

function providerOf(model: string): string {
  const [, provider] = /^([^/]+)\/./.exec(model) ?? []
  if (provider) return provider
  throw new Refusal({
    code: 'model_map_invalid',
    detail: `a model's id on pi is PROVIDER/MODEL, but the map gives "${model}"`,
    remedy: 'Take one from: concorde models --available --backend pi',
    location: { path: modelMapFile() },
  })
}

function launch(setup: Setup, request: LaunchRequest): Launch {
  const { scratch, messages, paths } = request
  const [agent, session] = [scratch.folder('pi'), scratch.folder('session')]
  const files = { ...setup.login.files, 'settings.json': buildSettings(setup) }
  for (const [name, content] of Object.entries(files)) replaceJson(join(agent, name), content)
  const kept = readIfPresent(join(request.conversation, SESSION))
  if (kept) replaceFile(join(session, SESSION), rewriteSession(kept.toString(), paths, 'toInside'))
  const outputs = scratch.folder('outputs')
  restoreOutputs(request, outputs)
  const events = new Events(request)
  return {
    argv: buildCommandLine(setup, request),
    input: (kept ? messages.slice(-1) : messages).join('\n\n'),
    env: SWITCHES,
    mounts: [
      writable(agent, PATHS_IN_VIEW.agent),
      ...mountCompileCache(),
      writable(session, PATHS_IN_VIEW.session),
      writable(outputs, PATHS_IN_VIEW.outputs),
      readOnly(setup.extension, PATHS_IN_VIEW.extension),
      readOnly(
        scratch.file('policy.json', JSON.stringify(buildPolicy(setup, request))),
        PATHS_IN_VIEW.policy,
      ),
    ],
    handleLine: (line) => events.handleLine(line),
    readActivity: createActivityReader(request.root),
    measureUsage: () => events.measureUsage(),
    isFinished: () => events.hasEnded,
    finish(exitCode, stderr) {
      const text = readIfPresent(join(session, SESSION))?.toString()
      if (text)
        replaceFile(
          join(request.conversation, SESSION),
          redact(rewriteSession(text, paths, 'toOutside')),
        )
      saveOutputs(request, outputs)
      const response = jsonOrUndefined(readIfPresent(join(agent, LAST_RESPONSE))?.toString() ?? '')
      return events.finish(exitCode, stderr, response as LastResponse | undefined)
    },
  }
}

/**
 * Without Node's compile cache, a third of pi's start-up time goes to compiling. The worker's tools
 * cannot reach this folder.
 */
function mountCompileCache(): Mount[] {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'concorde/pi')
  try {
    mkdirSync(folder, { recursive: true })
    return [writable(folder, PATHS_IN_VIEW.cache)]
  } catch {
    // A home that cannot be written only makes it slower.
    return []
  }
}

function buildCommandLine(
  { program, model, reasoning }: Setup,
  { grant }: LaunchRequest,
): string[] {
  const { canWrite, hasShell } = abilitiesOf(grant)
  const tools = [
    ...['read', 'grep', 'find', 'ls', RESULT_TOOL],
    ...(canWrite ? ['edit', 'write'] : []),
    ...(hasShell ? ['bash'] : []),
  ]
  const unloaded = ['extensions', 'skills', 'context-files', 'prompt-templates', 'themes']
  return [
    // pi starts outside the worktree, because some releases obey the project's .pi/ whatever the
    // flags say.
    ...['/bin/sh', '-c', 'cd "$0" && exec "$@"', PATHS_IN_VIEW.session, program],
    ...['--print', '--mode', 'json', '--offline', '--model', model],
    ...(reasoning ? ['--thinking', reasoning] : []),
    ...unloaded.map((kind) => `--no-${kind}`),
    ...['--extension', PATHS_IN_VIEW.extension, '--tools', tools.join(',')],
    ...['--session', join(PATHS_IN_VIEW.session, SESSION)],
  ]
}

function buildSettings({ reasoning }: Setup): object {
  return {
    // Concorde retries by the project's limits.
    retry: { enabled: false, provider: { maxRetries: 0 } },
    // A release that does not know `max` takes this instead.
    ...(reasoning === 'max' && { defaultThinkingLevel: 'xhigh' }),
  }
}

function buildPolicy({ model, login }: Setup, request: LaunchRequest): Policy {
  const { grant, turnsLeft, budgetLeft, paths } = request
  const root = paths.inside(request.root)
  return {
    root,
    prefix: paths.prefix,
    boundary: boundaryOf(grant),
    model,
    systemPrompt: `${systemPrompt}\nThe current folder is ${root}`,
    resultSchema: inlineReferences(request.resultSchema),
    turnsLeft,
    budgetLeft,
    sandboxCommand: buildSandboxCommand(root, request),
    hiddenVariables: [
      ...Object.keys({ ...login.env, ...SWITCHES }),
      ...NETWORK_VARIABLES,
      ...GATEWAY_VARIABLES,
    ],
  }
}

function buildSandboxCommand(root: string, { scratch }: LaunchRequest): string[] {
  // The reaper only ends what a tool leaves running.
  if (!chosenConfinement().allowsInnerSandbox)
    return [writeReaper(scratch) ?? [], THROUGH_SHELL].flat()
  return [
    ...[requireBubblewrap(), '--dev-bind', '/', '/', '--tmpfs', AGENT_FOLDER],
    ...['--ro-bind', PATHS_IN_VIEW.outputs, PATHS_IN_VIEW.outputs],
    ...nestedIsolation(),
    ...['--chdir', root, '--'],
  ]
}

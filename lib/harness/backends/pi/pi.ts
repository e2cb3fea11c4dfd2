import { mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import systemPrompt from '../../../../share/prompts/harness/pi-system.md'
import { Refusal } from '../../../base/errors/refusal.ts'
import { readIfPresent, replaceFile, replaceJson } from '../../../base/files/files.ts'
import { boundaryOf } from '../../../base/ownership/levels.ts'
import { findAgent } from '../../../base/programs/agents.ts'
import { nestedIsolation, requireBubblewrap } from '../../../base/programs/bubblewrap.ts'
import { modelMapFile } from '../../../base/programs/model-map.ts'
import { type Mount, readOnly, writable } from '../../../kernel/bubblewrap/mounts.ts'
import { NETWORK_VARIABLES } from '../../../kernel/bubblewrap/network.ts'
import { needsOfProgram } from '../../view/toolchains.ts'
import { abilitiesOf, requireGuard } from '../agents.ts'
import {
  type Agent,
  ALL_LEVELS,
  type Backend,
  type Job,
  type Launch,
  type Terms,
} from '../backend.ts'
import { CONTROL } from '../places.ts'
import { keepOutputs, restoreOutputs } from '../saved-outputs.ts'
import { Events } from './events.ts'
import { type Login, piLogin } from './login.ts'
import { listModels } from './models.ts'
import { INSIDE, type Policy, RESULT_TOOL } from './policy.ts'
import { withoutReferences } from './schema.ts'

/** pi loads only a module as an extension. */
const EXTENSION = {
  source: 'lib/harness/backends/pi/extension/main.ts',
  bundle: 'dist/lib/pi-extension.mjs',
}

const SESSION = 'session.jsonl'
const SWITCHES = {
  PI_CODING_AGENT_DIR: INSIDE.agent,
  PI_OFFLINE: '1',
  NODE_COMPILE_CACHE: INSIDE.cache,
}

interface Setup {
  program: string
  extension: string
  model: string
  reasoning: string | null
  login: Login
}

export const pi: Backend = {
  placeholderId: 'PROVIDER/MODEL',
  levels: ALL_LEVELS,
  guard: EXTENSION,
  listModels,
  prepare,
}

function prepare({ id: model, reasoning, limits }: Terms): Agent {
  const program = findAgent('pi')
  const extension = requireGuard('pi', EXTENSION)
  const login = piLogin(providerOf(model), limits.timeout_seconds)
  return {
    access: {
      network: true,
      read: [program, requireBubblewrap()].flatMap(needsOfProgram),
      env: login.env,
    },
    secrets: login.secrets,
    launch: (job) => launch({ program, extension, model, reasoning, login }, job),
  }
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

function launch(setup: Setup, job: Job): Launch {
  const { scratch, messages } = job
  const [agent, session] = [scratch.folder('pi'), scratch.folder('session')]
  const files = { ...setup.login.files, 'settings.json': settingsFor(setup) }
  for (const [name, content] of Object.entries(files)) replaceJson(join(agent, name), content)
  const kept = readIfPresent(join(job.conversation, SESSION))
  if (kept) replaceFile(join(session, SESSION), kept)
  const outputs = scratch.folder('outputs')
  restoreOutputs(job, outputs)
  const events = new Events(job)
  return {
    argv: commandOf(setup, job),
    input: (kept ? messages.slice(-1) : messages).join('\n\n'),
    env: SWITCHES,
    mounts: [
      writable(agent, INSIDE.agent),
      ...compileCache(),
      writable(session, INSIDE.session),
      writable(outputs, INSIDE.outputs),
      readOnly(setup.extension, INSIDE.extension),
      readOnly(scratch.file('policy.json', JSON.stringify(policyOf(setup, job))), INSIDE.policy),
    ],
    hear: (line) => events.hear(line),
    isFinished: () => events.hasEnded,
    conclude(exitCode, stderr) {
      const text = readIfPresent(join(session, SESSION))?.toString()
      if (text) replaceFile(join(job.conversation, SESSION), job.redact(text))
      keepOutputs(job, outputs)
      return events.conclude(exitCode, stderr)
    },
  }
}

/** Compiling itself anew is a third of pi's start. No tool of the worker can reach this folder. */
function compileCache(): Mount[] {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'concorde/pi')
  try {
    mkdirSync(folder, { recursive: true })
    return [writable(folder, INSIDE.cache)]
  } catch {
    // A home that cannot be written only makes it slower.
    return []
  }
}

function commandOf({ program, model, reasoning }: Setup, { grant }: Job): string[] {
  const { canWrite, hasShell } = abilitiesOf(grant)
  const tools = [
    ...['read', 'grep', 'find', 'ls', RESULT_TOOL],
    ...(canWrite ? ['edit', 'write'] : []),
    ...(hasShell ? ['bash'] : []),
  ]
  const unloaded = ['extensions', 'skills', 'context-files', 'prompt-templates', 'themes']
  return [
    // Started in the worktree, some releases obey the project's .pi/, whatever the flags say.
    ...['env', `--chdir=${INSIDE.session}`, program],
    ...['--print', '--mode', 'json', '--offline', '--model', model],
    ...(reasoning ? ['--thinking', reasoning] : []),
    ...unloaded.map((kind) => `--no-${kind}`),
    ...['--extension', INSIDE.extension, '--tools', tools.join(',')],
    ...['--session', join(INSIDE.session, SESSION)],
  ]
}

function settingsFor({ reasoning }: Setup): object {
  return {
    // Retrying is ours, by the project's limits.
    retry: { enabled: false, provider: { maxRetries: 0 } },
    // A release that does not know `max` takes this instead.
    ...(reasoning === 'max' && { defaultThinkingLevel: 'xhigh' }),
  }
}

function policyOf({ model, login }: Setup, job: Job): Policy {
  const { root, grant, turnsLeft, budgetLeft } = job
  return {
    root,
    boundary: boundaryOf(grant),
    model,
    systemPrompt: `${systemPrompt}\nThe current folder is ${root}`,
    resultSchema: withoutReferences(job.resultSchema),
    turnsLeft,
    budgetLeft,
    confinement: [
      ...[requireBubblewrap(), '--dev-bind', '/', '/', '--tmpfs', CONTROL],
      ...['--ro-bind', INSIDE.outputs, INSIDE.outputs],
      ...nestedIsolation(),
      ...['--chdir', root, '--'],
    ],
    withheld: [...Object.keys({ ...login.env, ...SWITCHES }), ...NETWORK_VARIABLES],
  }
}

import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { installedFile } from '../../../base/installation/installation.ts'
import { boundaryOf } from '../../../base/ownership/levels.ts'
import { findNode } from '../../../base/process/search-path.ts'
import { backendMissing, findAgent, requireSocat } from '../../../base/programs/agents.ts'
import { chosenConfinement } from '../../../base/programs/confinement.ts'
import { findSecretsIn } from '../../../base/secrets/sources.ts'
import { needsOfProgram } from '../../../kernel/machine/toolchains.ts'
import { readOnly, writable } from '../../../kernel/sandbox/mounts.ts'
import { NETWORK_VARIABLES } from '../../../kernel/sandbox/network.ts'
import { abilitiesOf, requireToolGuard } from '../common/agents.ts'
import type { Agent, AgentSettings, Backend, Launch, LaunchRequest } from '../common/backend.ts'
import { withSetting } from '../common/providers.ts'
import { createActivityReader } from './activity.ts'
import { Conversation } from './conversation.ts'
import { Events } from './events.ts'
import type { HookPolicy } from './hook.ts'
import { type Login, readClaudeLogin } from './login/login.ts'
import { findNetworkSettings } from './routing/network.ts'
import { type Routing, readRouting } from './routing/routing.ts'
import { selectVariables, TUNING } from './routing/variables.ts'
import { buildSettings, PATHS_IN_VIEW, toolsFor } from './settings.ts'

const HOOK = { source: 'lib/harness/backends/claude/hook.ts', bundle: 'dist/lib/claude-hook.cjs' }

const SWITCHES = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  // An `@path` in a brief, or in a check's log, would be read without asking the hook.
  CLAUDE_CODE_DISABLE_FILE_MENTIONS: '1',
  // A background command that ends after the result would set the model to work again.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // It would tell the model to keep notes in a folder that the hook refuses.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // Claude Code shows a Retry-After only by announcing a retry, and a long one only with the watchdog.
  // Concorde then interrupts it, and retries by the project's limits.
  CLAUDE_CODE_MAX_RETRIES: '1',
  CLAUDE_CODE_RETRY_WATCHDOG: '1',
  // It has been given its cloud login, and must not look for the machine's.
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
}

const WITHOUT_INNER_SANDBOX = {
  // It runs before each shell command, and takes the login out of that command's environment.
  CLAUDE_ENV_FILE: PATHS_IN_VIEW.shellSetup,
  // Claude Code ignores TMPDIR for its own files. This leads to the private /tmp.
  CLAUDE_CODE_TMPDIR: '/tmp',
}

export const claude: Backend = {
  agent: {
    title: 'Claude Code',
    program: 'claude',
    package: '@anthropic-ai/claude-code',
    oldestTested: '2.1.358',
    folderVariable: 'CLAUDE_CONFIG_DIR',
    offline: {},
    suggestedId: 'sonnet',
    reportsCost: true,
  },
  findProgram: () => findAgent('claude'),
  placeholderId: 'MODEL',
  levels: ['low', 'medium', 'high', 'xhigh', 'max'],
  toolGuard: HOOK,
  async listModels() {
    findAgent('claude')
    // It has no command that lists models. It takes these aliases, and any model's full id.
    return { ids: ['haiku', 'opus', 'sonnet'], isComplete: false }
  },
  prepare,
}

async function prepare(settings: AgentSettings): Promise<Agent> {
  const { model, id, network, reasoning, grant, project } = settings
  const program = findAgent('claude')
  if (abilitiesOf(grant).hasShell) requireSocat()
  requireProc()
  requireToolGuard(HOOK)
  const routing = await readRouting(project)
  let login = await readClaudeLogin(routing)
  const { proxies, certificates } = findNetworkSettings(routing)
  const command = [program, '--model', id, ...(reasoning ? ['--effort', reasoning] : [])]
  return {
    access: {
      network: withSetting(login.hosts, network),
      proxies,
      offline: true,
      read: [
        ...[program, findNode()].flatMap(needsOfProgram),
        ...Object.values(certificates).filter(Boolean),
      ],
      env: { ...selectVariables(routing.env, TUNING), ...certificates },
    },
    secrets: [...login.secrets, ...findSecretsIn(proxies, 'ambient')],
    networkSetting: { place: `"${model}"`, value: network },
    login: {
      remedy: login.remedy,
      async reload() {
        const rejected = login
        login = await readClaudeLogin(routing, rejected)
        return isDeepStrictEqual(login, rejected) ? undefined : login.secrets
      },
    },
    launch: (request) => launch(command, routing, login, request),
  }
}

function launch(command: string[], routing: Routing, login: Login, request: LaunchRequest): Launch {
  const { root, grant, scratch, messages, budgetLeft, paths } = request
  const tools = toolsFor(grant)
  const config = scratch.folder('claude')
  const conversation = new Conversation(request, config)
  const { allowsInnerSandbox } = chosenConfinement()
  const events = new Events(tools.includes('Bash') && allowsInnerSandbox)
  const policy: HookPolicy = {
    root: paths.inside(root),
    prefix: paths.prefix,
    boundary: boundaryOf(grant),
  }
  const files = Object.entries(login.files).map(([name, text]) => ({
    name,
    mount: readOnly(scratch.file(name, text), `${PATHS_IN_VIEW.login}/${name}`),
  }))
  const loginEnv = {
    ...login.env,
    ...Object.fromEntries(files.map(({ name, mount }) => [name, mount.at])),
  }
  const settings = {
    ...buildSettings(tools, conversation.outputs, paths, Object.keys(loginEnv)),
    modelOverrides: routing.modelOverrides,
  }
  const shellSetup = `unset ${[...Object.keys(loginEnv), ...NETWORK_VARIABLES].join(' ')}\n`
  const prompt = (conversation.isResumed ? messages.slice(-1) : messages).join('\n\n')
  return {
    argv: [
      ...command,
      ...['--print', '--output-format', 'stream-json', '--verbose'],
      // Loads no project or user configuration, and never prompts, because nobody would answer.
      ...['--setting-sources', '', '--strict-mcp-config', '--permission-mode', 'default'],
      ...['--settings', PATHS_IN_VIEW.settings, '--tools', tools.join(',')],
      ...[
        '--json-schema',
        JSON.stringify(request.resultSchema),
        '--max-turns',
        `${request.turnsLeft}`,
      ],
      ...(budgetLeft === null ? [] : ['--max-budget-usd', `${budgetLeft}`]),
      ...[conversation.isResumed ? '--resume' : '--session-id', conversation.id],
    ],
    // Claude Code would take a leading slash for one of its own commands.
    input: prompt.replace(/^\s*\//, 'Your brief:\n\n/'),
    env: {
      ...loginEnv,
      ...SWITCHES,
      CLAUDE_CONFIG_DIR: PATHS_IN_VIEW.config,
      ...(!allowsInnerSandbox && WITHOUT_INNER_SANDBOX),
    },
    mounts: [
      writable(config, PATHS_IN_VIEW.config),
      readOnly(installedFile(HOOK.bundle), PATHS_IN_VIEW.hook),
      ...files.map(({ mount }) => mount),
      readOnly(scratch.file('settings.json', JSON.stringify(settings)), PATHS_IN_VIEW.settings),
      readOnly(scratch.file('policy.json', JSON.stringify(policy)), PATHS_IN_VIEW.policy),
      readOnly(scratch.file('shell-setup.sh', shellSetup), PATHS_IN_VIEW.shellSetup),
    ],
    handleLine(line) {
      events.handleLine(line)
      return line
    },
    readActivity: createActivityReader(root),
    measureUsage: () => events.measureUsage(),
    mustStop: () => events.isUnconfined,
    mustInterrupt: () => events.isRetrying,
    isFinished: () => events.result !== undefined || events.isRetrying,
    finish(exitCode, stderr) {
      return events.finish(exitCode, stderr, conversation.save())
    },
  }
}

/** Without it, Claude Code reports that its working folder does not exist. */
function requireProc(): void {
  if (process.platform !== 'linux' || existsSync('/proc/self')) return
  throw backendMissing(
    'Claude Code cannot start without /proc, which is not mounted here',
    'Mount /proc, or choose another backend with: concorde models set',
  )
}

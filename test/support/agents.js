import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { CHECKOUT, SYSTEM_PATH } from './concorde.js'
import { IS_THOROUGH } from './users.js'

export const DUMMY_KEY = 'sk-ant-dummy-key-of-the-tests'
/** Of the scripted model. The port is free, since each run has a network of its own. */
export const ADDRESS = '127.0.0.1:8123'
export const PI_FOLDER = '../home/.pi/agent'

const PACKAGES = join(CHECKOUT, 'test/agents/node_modules')
/** This machine's own must not reach a test. */
const MANAGED_SETTINGS = '/etc/claude-code'
const SERVER = join(CHECKOUT, 'test/support/scripted-model.js')

/** Scripts name Claude Code's tools. This gives the same steps with pi's. */
const PI_TOOLS = {
  Bash: (input) => ['bash', input],
  Read: ({ file_path: path }) => ['read', { path }],
  Write: ({ file_path: path, content }) => ['write', { path, content }],
  Edit: ({ file_path: path, old_string: oldText, new_string: newText }) => [
    'edit',
    { path, edits: [{ oldText, newText }] },
  ],
  Grep: ({ pattern, path }) => ['grep', { pattern, path }],
  StructuredOutput: (input) => ['concorde_result', input],
}

const PI_PROVIDER = {
  baseUrl: `http://${ADDRESS}`,
  api: 'anthropic-messages',
  models: [
    {
      id: 'claude-sonnet-4-5',
      reasoning: true,
      cost: { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 },
    },
  ],
}

const onPi = { backend: 'pi', id: 'anthropic/claude-sonnet-4-5', tools: PI_TOOLS }
const hasNode22 = Number.parseInt(process.versions.node, 10) >= 22

export const CLAUDE = {
  name: 'Claude Code',
  backend: 'claude',
  id: 'claude-sonnet-4-5',
  program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  /** For `runAgent` of other-agents.js. */
  launch: () => ({
    files: {},
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    argv: [
      ...['claude', '-p', '--output-format', 'stream-json', '--verbose', '--include-hook-events'],
      ...['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'],
    ],
  }),
}
export const PI = {
  ...onPi,
  name: 'pi 0.74',
  program: '@earendil-works/pi-coding-agent/dist/cli.js',
}
export const CURRENT_PI = {
  ...onPi,
  name: 'the current pi',
  program: 'pi-current/dist/bundle/cli.js',
  node: '.node22/bin',
  skip: !hasNode22 && !existsSync(join(PACKAGES, '.node22')) && 'it needs Node 22',
}

/** For tests of what the versions have in common. pi.test.js always runs both. */
export const PIS = IS_THOROUGH ? [PI, CURRENT_PI] : [CURRENT_PI.skip ? PI : CURRENT_PI]

/** Steps of a script, as scripted-model.js takes them. */
export const bash = (command) => ({ tool: 'Bash', input: { command } })
export const read = (file_path) => ({ tool: 'Read', input: { file_path } })
export const write = (file_path, content) => ({ tool: 'Write', input: { file_path, content } })
export const edit = (file_path, old_string, new_string) => ({
  tool: 'Edit',
  input: { file_path, old_string, new_string },
})
export const grep = (pattern, path) => ({
  tool: 'Grep',
  input: { pattern, path, output_mode: 'content' },
})
export const finish = (fields = {}) => ({
  tool: 'StructuredOutput',
  input: { status: 'ok', summary: 'Done.', error: null, output: null, ...fields },
})

/** At the 3 USD for a million tokens that the agents reckon for the model. */
export const costing = (usd, step) => ({
  ...step,
  usage: { input_tokens: Math.round((usd * 1e6) / 3), output_tokens: 0 },
})

/** Sets a project's workers to `agent`. `settings` are further fields of workers.json. */
export function useAgent(project, agent, settings = {}) {
  const { backend, id } = agent
  project.agent = agent
  return project.write({
    '.concorde/workers.json': {
      schema_version: 2,
      enabled_models: { sonnet: {} },
      // pi is the default.
      default: { backend: backend === 'pi' ? undefined : backend, model: 'sonnet' },
      ...settings,
    },
    [`${relative(project.root, project.home)}/.config/concorde/models.json`]: {
      schema_version: 1,
      models: { sonnet: { [backend]: id } },
    },
    [`${PI_FOLDER}/models.json`]: { providers: { anthropic: PI_PROVIDER } },
  })
}

export const useClaude = (project, settings) => useAgent(project, CLAUDE, settings)

/**
 * Runs a command of Concorde with the project's real agent and a scripted model, in a network namespace
 * that has only loopback. The result also holds what the model received. With `direct`, `args` are
 * a whole command line.
 */
export function withScriptedModel(project, script, args, options = {}) {
  const { backend, program, node, tools, packages: pinned = PACKAGES } = project.agent ?? CLAUDE
  const [bin, packages, scriptFile, logFile] = [
    'agents/bin',
    'pinned/node_modules',
    'script.json',
    'requests.jsonl',
  ].map((name) => join(project.folder, name))
  const translate = (_, step) => {
    const [tool, input] = tools?.[step?.tool]?.(step.input) ?? []
    return tool ? { ...step, tool, input } : step
  }
  writeFileSync(scriptFile, JSON.stringify(script, translate))
  for (const stale of [logFile, bin]) rmSync(stale, { recursive: true, force: true })
  for (const folder of [bin, packages]) mkdirSync(folder, { recursive: true })
  for (const [name, file] of Object.entries({ [backend]: program, ...project.agent?.adapters })) {
    symlinkSync(join(packages, file), join(bin, name))
  }
  const offline = [
    ...['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'],
    // Mounted, since an ordinary user may be unable to reach the checkout.
    ...['--ro-bind', pinned, packages],
    ...(existsSync(MANAGED_SETTINGS) ? ['--tmpfs', MANAGED_SETTINGS] : []),
  ]
  const result = project[options.direct ? 'run' : 'concorde'](args, {
    ...options,
    env: {
      PATH: [bin, ...(node ? [join(packages, node)] : []), SYSTEM_PATH].join(':'),
      ANTHROPIC_API_KEY: DUMMY_KEY,
      ANTHROPIC_BASE_URL: `http://${ADDRESS}`,
      ...options.env,
    },
    through: [
      ...offline,
      process.execPath,
      SERVER,
      ADDRESS,
      scriptFile,
      logFile,
      ...(options.through ?? []),
    ],
  })
  const log = existsSync(logFile) ? readFileSync(logFile, 'utf8') : ''
  const requests = log
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
  return {
    ...result,
    requests,
    /** Without the headers, which carry the key. */
    received: JSON.stringify(requests.map(({ body }) => body)),
    answerTo: (step) => answerTo(requests, step),
  }
}

/** Runs Claude Code itself as a user would, in the same namespace and the project's private home. */
export function runClaude(project, script, args) {
  const env = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }
  return withScriptedModel(project, script, ['claude', ...args], { direct: true, env })
}

/**
 * Runs a shell script that starts background sessions. Claude Code's daemon keeps its sockets in /tmp
 * whatever TMPDIR says, so the script gets its own, and its own processes, which all end with it.
 */
export function withDaemon(project, script, shell, env) {
  const through = [
    ...['bwrap', '--dev-bind', '/', '/', '--die-with-parent', '--tmpfs', '/tmp'],
    ...['--bind', project.folder, project.folder, '--unshare-pid'],
    // For root, bubblewrap covers parts of /proc, and the kernel then refuses the sandboxes theirs.
    ...(process.getuid() === 0 ? ['unshare', '--mount-proc'] : ['--proc', '/proc']),
  ]
  return withScriptedModel(project, script, ['timeout', '240', 'sh', '-ec', shell], {
    direct: true,
    through,
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', ...env },
  })
}

/** Gives the answers that Claude Code asks of a person before it starts a background session. */
export function trustProject(project) {
  return project.write({
    '../home/.claude.json': {
      projects: { [project.root]: { hasTrustDialogAccepted: true } },
      customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)] },
    },
  })
}

/** What the tool that the script's step number `step` called gave back to the model. */
function answerTo(requests, step) {
  const blocks = requests
    .flatMap(({ body }) => body?.messages ?? [])
    .flatMap(({ content }) => content)
  const { content } = blocks.find((block) => block.tool_use_id === `toolu_scripted_${step}`) ?? {}
  return typeof content === 'string' ? content : content?.map(({ text }) => text).join('\n')
}

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, SYSTEM_PATH } from './concorde.js'

export const DUMMY_KEY = 'sk-ant-dummy-key-of-the-tests'

const PINNED = join(
  CHECKOUT,
  `test/agents/node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`,
)
const SERVER = join(CHECKOUT, 'test/support/scripted-model.js')

/** Steps of a script, as scripted-model.js takes them. */
export const bash = (command) => ({ tool: 'Bash', input: { command } })
export const read = (file_path) => ({ tool: 'Read', input: { file_path } })
export const write = (file_path, content) => ({ tool: 'Write', input: { file_path, content } })
export const grep = (pattern, path) => ({
  tool: 'Grep',
  input: { pattern, path, output_mode: 'content' },
})
export const finish = (fields = {}) => ({
  tool: 'StructuredOutput',
  input: { status: 'ok', summary: 'Done.', error: null, output: null, ...fields },
})

/** Sets a project's workers to Claude Code. `settings` are further fields of workers.json. */
export function useClaude(project, settings = {}) {
  return project.write({
    '.concorde/workers.json': {
      schema_version: 2,
      enabled_models: { sonnet: {} },
      default: { backend: 'claude', model: 'sonnet' },
      ...settings,
    },
    [join('..', 'home/.config/concorde/models.json')]: {
      schema_version: 1,
      models: { sonnet: { claude: 'claude-sonnet-4-5' } },
    },
  })
}

/**
 * Runs a command of Concorde with the real Claude Code and a scripted model, in a network namespace
 * that has only loopback. The result also holds what the model received. With `direct`, `args` are
 * a whole command line.
 */
export function withScriptedModel(project, script, args, options = {}) {
  const bin = join(project.folder, 'agents')
  const [scriptFile, logFile] = ['script.json', 'requests.jsonl'].map((name) =>
    join(project.folder, name),
  )
  writeFileSync(scriptFile, JSON.stringify(script))
  rmSync(logFile, { force: true })
  // Mounted, not linked: an ordinary user may be unable to reach the checkout.
  mkdirSync(bin, { recursive: true })
  writeFileSync(join(bin, 'claude'), '')
  const offline = [
    'bwrap',
    '--dev-bind',
    '/',
    '/',
    '--ro-bind',
    PINNED,
    join(bin, 'claude'),
    '--unshare-net',
    '--die-with-parent',
  ]
  const result = project[options.direct ? 'run' : 'concorde'](args, {
    ...options,
    env: {
      PATH: `${bin}:${SYSTEM_PATH}`,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      ANTHROPIC_BASE_URL: 'http://{address}',
      ...options.env,
    },
    through: [
      ...offline,
      process.execPath,
      SERVER,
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

/** What the tool that the script's step number `step` called gave back to the model. */
function answerTo(requests, step) {
  const blocks = requests
    .flatMap(({ body }) => body?.messages ?? [])
    .flatMap(({ content }) => content)
  const { content } = blocks.find((block) => block.tool_use_id === `toolu_scripted_${step}`) ?? {}
  return typeof content === 'string' ? content : JSON.stringify(content)
}

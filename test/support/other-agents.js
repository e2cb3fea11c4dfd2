/**
 * Codex, Gemini CLI and opencode, as `npm run test:agents` drives them against scripted-model.js.
 * Each has the fields of an agent in agents.js, and `launch`, which says how a user would start it.
 */
import { join } from 'node:path'
import { ADDRESS, DUMMY_KEY, useAgent, withScriptedModel } from './agents.js'
import { CHECKOUT } from './concorde.js'

const packages = join(CHECKOUT, 'test/agents/others/node_modules')

const linesOf = (text, sign) => text.replace(/\n$/, '').replace(/^/gm, sign)
const patch = (...lines) => [
  'apply_patch',
  ['*** Begin Patch', ...lines, '*** End Patch'].join('\n'),
]

export const CODEX = {
  name: 'Codex',
  backend: 'codex',
  id: 'gpt-5.5',
  adapters: { 'codex-acp': '@agentclientprotocol/codex-acp/dist/index.js' },
  packages,
  program: '@openai/codex/bin/codex.js',
  tools: {
    Bash: ({ command: cmd }) => ['exec_command', { cmd, yield_time_ms: 30000 }],
    Read: ({ file_path }) => ['exec_command', { cmd: `cat '${file_path}'` }],
    Write: ({ file_path, content }) => patch(`*** Add File: ${file_path}`, linesOf(content, '+')),
    Edit: ({ file_path, old_string: old, new_string: text }) =>
      patch(`*** Update File: ${file_path}`, '@@', linesOf(old, '-'), linesOf(text, '+')),
  },
  launch: (project) => ({
    files: {
      '.codex/config.toml': `model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
web_search = "disabled"

[model_providers.scripted]
name = "Scripted"
base_url = "http://${ADDRESS}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects.${JSON.stringify(project.root)}]
trust_level = "trusted"
`,
    },
    env: { SCRIPTED_KEY: DUMMY_KEY },
    // A person approves the project's hooks in /hooks.
    argv: ['codex', 'exec', '--json', '--dangerously-bypass-hook-trust', '-'],
  }),
}

export const GEMINI = {
  name: 'Gemini CLI',
  backend: 'gemini',
  id: 'gemini-2.5-pro',
  packages,
  program: '@google/gemini-cli/bundle/gemini.js',
  tools: {
    Bash: (input) => ['run_shell_command', input],
    Read: (input) => ['read_file', input],
    Write: (input) => ['write_file', input],
    Edit: (input) => ['replace', { ...input, instruction: 'Replace it.' }],
  },
  launch: (project) => ({
    files: {
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
      },
      '.gemini/trustedFolders.json': { [project.root]: 'TRUST_FOLDER' },
    },
    env: {
      GOOGLE_GEMINI_BASE_URL: `http://${ADDRESS}`,
      GEMINI_API_KEY: DUMMY_KEY,
      GEMINI_CLI_NO_RELAUNCH: '1',
    },
    argv: ['gemini', '-m', 'gemini-2.5-pro', '-o', 'stream-json', '--approval-mode', 'yolo'],
  }),
}

export const OPENCODE = {
  name: 'opencode',
  backend: 'opencode',
  id: 'scripted/model',
  packages,
  // Its own install script would only link to this file.
  program: `opencode-linux-${process.arch}/bin/opencode`,
  tools: {
    Bash: ({ command }) => ['bash', { command, description: 'Run it' }],
    Read: ({ file_path: filePath }) => ['read', { filePath }],
    Write: ({ file_path: filePath, content }) => ['write', { filePath, content }],
    Edit: ({ file_path: filePath, old_string: oldString, new_string: newString }) => [
      'edit',
      { filePath, oldString, newString },
    ],
  },
  launch: () => ({
    files: {
      '.config/opencode/opencode.json': {
        model: 'scripted/model',
        autoupdate: false,
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `http://${ADDRESS}/v1`, apiKey: DUMMY_KEY },
            models: {
              model: {},
              thinker: { reasoning: true, cost: { input: 3, output: 20 } },
            },
          },
        },
      },
    },
    // Beside a plugin, it installs the package of its plugin API, and waits for that.
    env: { OPENCODE_DISABLE_MODELS_FETCH: '1', npm_config_offline: 'true' },
    argv: ['opencode', 'run', '--format', 'json', '--auto'],
  }),
}

/** Runs the agent itself as a user would, with the settings of `launch` in the project's private home. */
export function runAgent(project, agent, script, { env, argv, ...options } = {}) {
  const launch = agent.launch(project)
  for (const [path, content] of Object.entries(launch.files)) {
    project.at(project.home).write({ [path]: content })
  }
  project.agent = agent
  return withScriptedModel(project, script, ['timeout', '300', ...(argv ?? launch.argv)], {
    direct: true,
    input: 'Do the work.',
    env: { ...launch.env, ...env },
    ...options,
  })
}

/** Makes it the project's worker, with the same settings of the user's. Returns the user's variables. */
export function useOtherAgent(project, agent, settings) {
  const { files, env } = agent.launch(project)
  useAgent(project, agent, settings).at(project.home).write(files)
  return env
}

/** The step in which a model gives its result on the acp backend. */
export const conclude = (fields = {}) => ({
  text: JSON.stringify({ status: 'ok', summary: 'Done.', error: null, output: null, ...fields }),
})

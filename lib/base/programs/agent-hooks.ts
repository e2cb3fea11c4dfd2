/** Where each everyday agent keeps its hooks, and when it has to call `concorde guard`. */

import { LAUNCHER } from '../project/file-names.ts'
import { shellCommand } from '../text/text.ts'

export const GUARDED_AGENTS = [
  'claude',
  'codex',
  'gemini',
  'opencode',
  'cursor',
  'copilot',
] as const

export const GUARD_EVENTS = [
  'start',
  'prompt',
  'before-edit',
  'after-edit',
  'before-shell',
  'after-shell',
  'stop',
] as const

export type GuardedAgent = (typeof GUARDED_AGENTS)[number]
export type GuardEvent = (typeof GUARD_EVENTS)[number]

export interface AgentHook {
  event: GuardEvent
  /** The agent's own name for the event. */
  name: string
  matcher?: string
}

export interface AgentHooks {
  title: string
  /** The project's file that holds the hooks. */
  file: string
  /**
   * `groups`: `hooks.NAME` lists `{matcher, hooks: [{type: "command", command}]}`.
   * `commands`: beside `version: 1`, `hooks.NAME` lists `{matcher, command}`.
   * `bash`: the same, with `{type: "command", matcher, bash}`.
   * `plugin`: the file is a copy of `OPENCODE_PLUGIN`, which chooses the events itself.
   */
  layout: 'groups' | 'commands' | 'bash' | 'plugin'
  /** The project's root, as the shell of a hook finds it. */
  root: string
  hooks: AgentHook[]
  /** The project's other files in which the hooks can be switched off. */
  otherSettings: string[]
  /** The user's own such files. `variable` can name another folder than the one below the home folder. */
  userSettings: { variable?: string; folder: string; names: string[] }
}

/** In the installation. */
export const OPENCODE_PLUGIN = 'share/opencode-plugin.js'

export const AGENT_HOOKS: Record<GuardedAgent, AgentHooks> = {
  claude: {
    title: 'Claude Code',
    file: '.claude/settings.json',
    layout: 'groups',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell fills it in. Copilot may not set it.
    root: '"${CLAUDE_PROJECT_DIR:-.}"',
    hooks: [
      ...sessionHooks('SessionStart', 'UserPromptSubmit', 'Stop'),
      ...toolHooks('PreToolUse', 'PostToolUse', 'Write|Edit|MultiEdit|NotebookEdit', 'Bash'),
      // A command that exits with an error may have written files too.
      { event: 'after-shell', name: 'PostToolUseFailure', matcher: 'Bash' },
    ],
    otherSettings: ['.claude/settings.local.json'],
    userSettings: { variable: 'CLAUDE_CONFIG_DIR', folder: '.claude', names: ['settings.json'] },
  },
  codex: {
    title: 'Codex',
    file: '.codex/hooks.json',
    layout: 'groups',
    root: '"$(git rev-parse --show-toplevel)"',
    hooks: [
      ...sessionHooks('SessionStart', 'UserPromptSubmit', 'Stop'),
      ...toolHooks('PreToolUse', 'PostToolUse', 'apply_patch', 'Bash'),
    ],
    otherSettings: ['.codex/config.toml'],
    userSettings: {
      variable: 'CODEX_HOME',
      folder: '.codex',
      names: ['config.toml', 'hooks.json'],
    },
  },
  gemini: {
    title: 'Gemini CLI',
    file: '.gemini/settings.json',
    layout: 'groups',
    root: '.',
    hooks: [
      ...sessionHooks('SessionStart', 'BeforeAgent', 'AfterAgent'),
      ...toolHooks('BeforeTool', 'AfterTool', '^(write_file|replace)$', '^run_shell_command$'),
    ],
    otherSettings: [],
    userSettings: { folder: '.gemini', names: ['settings.json', 'trustedFolders.json'] },
  },
  opencode: {
    title: 'opencode',
    file: '.opencode/plugins/concorde.js',
    layout: 'plugin',
    root: '.',
    hooks: [],
    otherSettings: ['opencode.json', 'opencode.jsonc'],
    userSettings: { folder: '.config/opencode', names: ['opencode.json', 'opencode.jsonc'] },
  },
  cursor: {
    title: 'Cursor',
    file: '.cursor/hooks.json',
    layout: 'commands',
    root: '.',
    hooks: [
      ...sessionHooks('sessionStart', 'beforeSubmitPrompt', 'stop'),
      ...toolHooks(
        'preToolUse',
        'postToolUse',
        '^(Write|StrReplace|Delete|EditNotebook)$',
        'Shell',
      ),
    ],
    otherSettings: [],
    userSettings: { folder: '.cursor', names: ['hooks.json'] },
  },
  copilot: {
    title: 'Copilot CLI',
    file: '.github/hooks/concorde.json',
    layout: 'bash',
    root: '"$(git rev-parse --show-toplevel)"',
    hooks: [
      ...sessionHooks('sessionStart', 'userPromptSubmitted', 'agentStop'),
      ...toolHooks(
        'preToolUse',
        'postToolUse',
        'create|edit|str_replace_editor|apply_patch',
        'bash',
      ),
    ],
    otherSettings: ['.github/copilot/settings.json', '.github/copilot/settings.local.json'],
    userSettings: { variable: 'COPILOT_HOME', folder: '.copilot', names: ['settings.json'] },
  },
}

/** Set in a task session, which has a boundary of its own and must not run its worktree's launcher. */
export const TASK_SESSION_VARIABLE = 'CONCORDE_TASK_SESSION'

/** What tells our hooks from the user's own, in a settings file. */
export const GUARD_HOOK_MARK = 'concorde guard --agent'

/**
 * The shell command of a hook. A hook that fails must not block the agent, but several exit statuses
 * would. Most agents take 1 for a warning to show. Copilot denies on it, and runs Claude Code's hooks too.
 */
export function hookCommand(agent: GuardedAgent, event: GuardEvent, subfolder = ''): string {
  const { root } = AGENT_HOOKS[agent]
  // Git names the top of the repository, and the other agents the project's own folder.
  const below = subfolder && root.includes('git ') ? shellCommand([subfolder]) : ''
  return wrapCall(agent, event, (words) => `${root}/${below}${words}`)
}

/** Each person's own settings. Claude Code reads these, but not the shared ones, when it starts in a subfolder. */
export const CLAUDE_LOCAL_SETTINGS = '.claude/settings.local.json'

/** The hook for that file. It does nothing in a worktree's root, or on a branch that has no Concorde. */
export function subfolderHookCommand(event: GuardEvent): string {
  const folder = AGENT_HOOKS.claude.root
  const findRoot = `root=$(git -C ${folder} rev-parse --show-toplevel)`
  return wrapCall(
    'claude',
    event,
    (words) =>
      `[ -e ${folder}/.git ] || ! ${findRoot} || [ ! -e "$root"/${LAUNCHER} ] || "$root"/${words}`,
  )
}

function wrapCall(agent: GuardedAgent, event: GuardEvent, inRoot: (words: string) => string) {
  const mayBlock = ['claude', 'copilot'].includes(agent) && event.startsWith('before-')
  // Codex uses the login shell, and fish lets no command begin with a substitution.
  const prefix =
    agent === 'claude' ? `[ "$${TASK_SESSION_VARIABLE}" ] || ` : agent === 'codex' ? 'sh ' : ''
  const call = inRoot(`${LAUNCHER} guard --agent ${agent} --event ${event}`)
  return `${prefix}${call} || exit ${mayBlock ? 0 : 1}`
}

function sessionHooks(start: string, prompt: string, stop: string): AgentHook[] {
  return [
    { event: 'start', name: start },
    { event: 'prompt', name: prompt },
    { event: 'stop', name: stop },
  ]
}

function toolHooks(before: string, after: string, edits: string, shell: string): AgentHook[] {
  return [
    { event: 'before-edit', name: before, matcher: edits },
    { event: 'before-shell', name: before, matcher: shell },
    { event: 'after-edit', name: after, matcher: edits },
    { event: 'after-shell', name: after, matcher: shell },
  ]
}

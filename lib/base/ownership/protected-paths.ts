/** Files that take effect later, outside every sandbox. The names match in any letter case, as on a Mac. */

import { isWithin, nameOf, withoutSlash } from '../files/paths.ts'
import { SANDBOX_FILE } from '../project/file-names.ts'

/** The endings of a settings file, so that source code such as `lefthook.go` is not taken for one. */
const SETTINGS = '(?:ya?ml|jsonc?|toml)'

const AGENTS = [
  ...[
    '.claude',
    '.claude.json',
    '.claude-plugin',
    '.mcp.json',
    '.codex',
    '.cursor',
    '.gemini',
    '.pi',
    '.agents',
  ],
  ...[
    '.windsurf',
    '.opencode',
    `opencode.${SETTINGS}`,
    '.aider.conf.*',
    '.kiro',
    '.roo',
    '.roomodes',
  ],
  ...['.continue', '.clinerules', '.kilocode', '.amazonq', '.qwen', '.junie', '.openhands'],
  ...['.github/agents', '.github/copilot'],
]

const EDITORS = [
  ...[
    '.vscode',
    '*.code-workspace',
    '.idea',
    '.run',
    '.zed',
    '.fleet',
    '.helix',
    '*.sublime-project',
  ],
  ...['.exrc', '.vimrc', '.lvimrc', '.nvimrc', '.nvim.lua', '.lazy.lua', '.dir-locals.el'],
  ...['.devcontainer', '.devcontainer.json', '.gitpod.*'],
]

const SHELLS = [
  ...[
    '.envrc',
    '.envrc.local',
    '.direnv',
    '.autoenv*',
    'mise.toml',
    'mise.*.toml',
    '.mise.*',
    '.mise',
    '.config/mise',
  ],
  ...['.bashrc', '.bash_profile', '.profile', '.zshrc', '.zshenv', '.zprofile', '.ripgreprc'],
]

const GIT_HOOKS = [
  SANDBOX_FILE,
  ...['.husky', '.huskyrc*', '.githooks', '.git-hooks', '.gitconfig', '.gitmodules'],
  ...[
    '.pre-commit-config.*',
    'prek.toml',
    '.overcommit.yml',
    '.cargo-husky',
    '.simple-git-hooks.*',
  ],
  ...[
    `lefthook.${SETTINGS}`,
    `lefthook-local.${SETTINGS}`,
    '.lefthook*',
    '.lintstagedrc*',
    'lint-staged.config.*',
  ],
]

const CI = [
  ...['.github/workflows', '.github/actions', '.github/hooks', '.gitea/workflows'],
  ...['.forgejo/workflows', '*.gitlab-ci.*', '.gitlab/ci', '.circleci', '.travis.*', '.buildkite'],
  ...[
    `appveyor.${SETTINGS}`,
    '.appveyor.*',
    `azure-pipelines*.${SETTINGS}`,
    '.azure-pipelines',
    '.azure-pipelines.*',
  ],
  ...[`bitbucket-pipelines.${SETTINGS}`, 'Jenkinsfile', '.teamcity', '.semaphore', '.tekton'],
  ...[
    '.drone.*',
    '.woodpecker',
    '.woodpecker.*',
    '.cirrus.*',
    `cloudbuild.${SETTINGS}`,
    `buildspec.${SETTINGS}`,
  ],
]

const AGENT_INSTRUCTIONS = [
  ...['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'AGENTS.override.md', 'GEMINI.md'],
  ...['.cursorrules', '.windsurfrules', 'copilot-instructions.md', '*.instructions.md'],
]

const NAMES = [...AGENTS, ...EDITORS, ...SHELLS, ...GIT_HOOKS, ...CI]

/** In two parts, since most paths have no name with a leading dot, and a large project has many paths. */
const WITH_DOT = anyOf(NAMES.filter((name) => name.startsWith('.')))
const WITHOUT_DOT = anyOf(NAMES.filter((name) => !name.startsWith('.')))
const MAY_BE_WITHOUT_DOT = new RegExp(
  NAMES.flatMap((name) => (name.startsWith('.') ? [] : (/\w[\w-]+/.exec(name) ?? [])))
    .join('|')
    .toLowerCase(),
)
const INSTRUCTIONS = anyOf(AGENT_INSTRUCTIONS)

/**
 * Whether `path` configures an agent, an editor, a shell, a Git hook or CI. Only `--allow` makes it
 * writable. `places` are the project's own such files and folders, which have other names.
 */
export function isProtected(path: string, places: string[] = []): boolean {
  const lower = path.toLowerCase()
  return (
    ((lower.startsWith('.') || lower.includes('/.')) && WITH_DOT.test(lower)) ||
    (MAY_BE_WITHOUT_DOT.test(lower) && WITHOUT_DOT.test(lower)) ||
    places.some((place) => isWithin(withoutSlash(lower), place.toLowerCase()))
  )
}

/**
 * Whether the paths given to `--allow` name `path`. A folder such as `src/` does not name the protected
 * files in it, of which the user may not have thought. A folder of settings such as `.github/` does.
 */
export function isAllowed(path: string, allow: string[], places: string[] = []): boolean {
  const isForSettings = (each: string) => nameOf(each).startsWith('.') || isProtected(each, places)
  return allow.some(
    (each) =>
      isWithin(withoutSlash(path), each) && (isForSettings(each) || !isProtected(path, places)),
  )
}

export function describeProtection(path: string): string {
  return `${path} configures an agent, a Git hook or CI, so it is writable only when the user names it with --allow`
}

/** Whether `path` tells agents how to work. Its own Module may write it, but it is never open. */
export function instructsAgents(path: string): boolean {
  return INSTRUCTIONS.test(path.toLowerCase())
}

export function isNeverOpen(path: string): boolean {
  return isProtected(path) || instructsAgents(path)
}

/**
 * Each name matches in any folder, since a tool may be started there or be pointed to it. It takes a path
 * in lower case, because a pattern that ignores case takes milliseconds to compile.
 */
function anyOf(names: string[]): RegExp {
  const source = names.join('|').toLowerCase().replaceAll('.', '\\.').replaceAll('*', '[^/]*')
  return new RegExp(`(?:^|/)(?:${source})(?:/|$)`)
}

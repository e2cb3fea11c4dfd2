/** Files that take effect later, outside every sandbox. The names match in any letter case, as on a Mac. */

/** Agents and editors read these in any folder that they are started in. */
const AGENT_SETTINGS = [
  ...['.claude', '.mcp.json', '.codex', '.cursor', '.gemini', '.pi', '.agents', '.windsurf'],
  ...['.opencode', 'opencode.json', 'opencode.jsonc', '.aider.conf.yml', '.kiro', '.roo'],
  ...['.vscode', '.devcontainer', '.devcontainer.json', '.envrc', '.husky', '.githooks'],
]

/** Git hook managers and CI services read these only at the top of a repository. */
const HOOKS_AND_CI = [
  ...['.pre-commit-config.*', 'lefthook.*', '.lefthook', '.lefthook.*', 'lefthook-local.*'],
  ...['.huskyrc*', '.simple-git-hooks.*'],
  ...['.github/workflows', '.github/actions', '.github/hooks', '.gitea/workflows'],
  ...['.forgejo/workflows', '.gitlab-ci.*', '.gitlab/ci', '.circleci', '.travis.*', '.buildkite'],
  ...['appveyor.*', '.appveyor.*', 'azure-pipelines.*', 'bitbucket-pipelines.*', 'Jenkinsfile'],
  ...['.drone.*', '.woodpecker', '.woodpecker.*', '.cirrus.*'],
]

const AGENT_INSTRUCTIONS = [
  ...['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'AGENTS.override.md', 'GEMINI.md'],
  ...['.cursorrules', '.windsurfrules', 'copilot-instructions.md', '*.instructions.md'],
]

const PROTECTED = new RegExp(`(?:^|/)${anyOf(AGENT_SETTINGS)}|^${anyOf(HOOKS_AND_CI)}`, 'i')
const INSTRUCTIONS = new RegExp(`(?:^|/)${anyOf(AGENT_INSTRUCTIONS)}`, 'i')

/** Whether `path` configures an agent, a Git hook or CI. Only `--allow` makes it writable. */
export function isProtected(path: string): boolean {
  return PROTECTED.test(path)
}

/** Whether `path` tells agents how to work. Its own Module may write it, but it is never open. */
export function instructsAgents(path: string): boolean {
  return INSTRUCTIONS.test(path)
}

function anyOf(names: string[]): string {
  return `(?:${names.join('|').replaceAll('.', '\\.').replaceAll('*', '[^/]*')})(?:/|$)`
}

/** The MCP servers of a task session. */
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { readIfPresent } from '../../base/files/files.ts'
import { isObject, jsonOrUndefined } from '../../base/json/json.ts'
import { LAUNCHER } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'

const OURS = 'concorde'

/** The primary checkout's launcher, since the server is not sandboxed and the session can edit its own. */
export function mcpConfigFor({ root, primary }: Project): object {
  const server = {
    command: join(primary, LAUNCHER),
    args: ['project-mcp'],
    // No channel event wakes a background session.
    env: { CONCORDE_CHANNEL: '0', CLAUDE_PROJECT_DIR: root },
  }
  return { mcpServers: { [OURS]: server } }
}

/**
 * Over a server in a `.mcp.json` that nobody has decided on, a session stops before its first prompt.
 * So it gets those that the user has approved for the primary checkout, and is denied the rest.
 */
export function serverChoices({ root, primary }: Project): object {
  const answers = answersFor(primary)
  const lists = (key: string, name: string) =>
    answers.some((answer) => [answer[key]].flat().includes(name))
  const approvesAll = answers.some((answer) => answer.enableAllProjectMcpServers === true)
  const isApproved = (name: string) =>
    name !== OURS &&
    !lists('disabledMcpjsonServers', name) &&
    (approvesAll || lists('enabledMcpjsonServers', name))
  const names = [...new Set([OURS, ...serversFrom(root)])]
  return {
    enabledMcpjsonServers: names.filter(isApproved),
    disabledMcpjsonServers: names.filter((name) => !isApproved(name)),
  }
}

/** Claude Code reads the `.mcp.json` of every folder above its own too. */
function serversFrom(folder: string): string[] {
  const own = Object.keys(asObject(objectIn(join(folder, '.mcp.json')).mcpServers))
  return folder === dirname(folder) ? own : [...own, ...serversFrom(dirname(folder))]
}

function answersFor(primary: string): Record<string, unknown>[] {
  const folder = process.env.CLAUDE_CONFIG_DIR
  const { projects } = objectIn(join(folder || homedir(), '.claude.json'))
  return [
    asObject(asObject(projects)[primary]),
    objectIn(join(folder || join(homedir(), '.claude'), 'settings.json')),
    objectIn(join(primary, '.claude/settings.json')),
    objectIn(join(primary, '.claude/settings.local.json')),
  ]
}

function objectIn(file: string): Record<string, unknown> {
  return asObject(jsonOrUndefined(readIfPresent(file)?.toString() ?? ''))
}

function asObject(value: unknown): Record<string, unknown> {
  return isObject(value) ? value : {}
}

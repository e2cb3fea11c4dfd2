/** All that the installer adds for agents: guidance, MCP servers and hooks. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import forEveryAgent from '../../../share/guidance/guard.md'
import forMainAgent from '../../../share/guidance/guard-main-agent.md'
import { readIfPresent, unlessUnreadable } from '../../base/files/files.ts'
import { installedFile } from '../../base/installation/installation.ts'
import { blankComments } from '../../base/json/edit.ts'
import { isObject, jsonOrUndefined } from '../../base/json/json.ts'
import type { Part } from '../../base/parts.ts'
import { AGENT_HOOKS, type GuardedAgent, OPENCODE_PLUGIN } from '../../base/programs/agent-hooks.ts'
import { composeGuidance } from '../../cli/guidance.ts'
import type { PlannedChanges } from './changes.ts'
import { composeSkill, createGuidanceEdit } from './guidance.ts'
import { listGuardHookEdits, MAIN_HOOK_EDIT } from './hooks.ts'
import { listMcpJsonEdits, listSpecServerEdits } from './mcp-servers.ts'
import { resolveLinksInProject, type UserFileEdit } from './user-files.ts'

export const PLUGIN = AGENT_HOOKS.opencode.file

const [CLAUDE_MD, AGENTS_MD, GEMINI_MD] = ['CLAUDE.md', 'AGENTS.md', 'GEMINI.md']

/** Claude Code, as the main agent, gets its own whether or not it is guarded. `created` is the receipt's. */
export function listAgentEdits(
  root: string,
  parts: Part[],
  guarded: GuardedAgent[],
  created: string[] = [],
): UserFileEdit[] {
  return [
    ...listGuidanceEdits(root, parts, guarded, created),
    ...listMcpJsonEdits(root, parts),
    ...(parts.includes('coordination') ? [MAIN_HOOK_EDIT] : []),
    ...guarded.flatMap((agent) => listSettingsEdits(root, agent)),
  ]
}

/** What to take back from agents that are no longer guarded. Guidance stays in a file that is still `edited`. */
export function listDroppedEdits(root: string, dropped: GuardedAgent[], edited: UserFileEdit[]) {
  const kept = edited.map(({ path }) => resolveLinksInProject(root, path))
  return dropped.flatMap((agent) => {
    const path = resolveLinksInProject(root, findGuidanceFile(root, agent))
    const guidance = kept.includes(path) ? [] : [createGuidanceEdit(root, path, '')]
    return [...guidance, ...listSettingsEdits(root, agent)]
  })
}

/** opencode has a plugin in place of hooks. Returns its path, if it is to be there. */
export function planPlugin(
  changes: PlannedChanges,
  guarded: GuardedAgent[] = [],
  dropped: GuardedAgent[] = [],
): string[] {
  const path = resolveLinksInProject(changes.project.root, PLUGIN)
  if (dropped.includes('opencode')) changes.remove(path)
  if (!guarded.includes('opencode')) return []
  if (!hasCurrentPlugin(changes.project.root)) {
    changes.writeOwnFile(path, readFileSync(installedFile(OPENCODE_PLUGIN)))
  }
  return [path]
}

/** Git may have checked it out with CRLF. */
export function hasCurrentPlugin(root: string): boolean {
  const present = unlessUnreadable(() => readIfPresent(join(root, PLUGIN)))?.toString()
  return present?.replaceAll('\r\n', '\n') === readFileSync(installedFile(OPENCODE_PLUGIN), 'utf8')
}

function listSettingsEdits(root: string, agent: GuardedAgent): UserFileEdit[] {
  return [...listGuardHookEdits(root, agent), ...listSpecServerEdits(root, agent)]
}

/** One for each file. The files of several agents are often links to one. */
function listGuidanceEdits(
  root: string,
  parts: Part[],
  guarded: GuardedAgent[],
  created: string[],
) {
  const locate = (name: string) => resolveLinksInProject(root, name)
  const isUsersOwn = (name: string) =>
    existsSync(join(root, name)) && !created.includes(locate(name))
  const forGuard = new Set(guarded.map((agent) => locate(findGuidanceFile(root, agent))))
  const claudes = composeSkill(parts, 'normal') ? locate(CLAUDE_MD) : undefined
  return [...new Set([...(claudes ? [claudes] : []), ...forGuard])].map((path) => {
    const isMainAgents = path === claudes && parts.includes('coordination')
    const sections = [
      // Claude Code reads AGENTS.md only if there is no CLAUDE.md, and opencode does the reverse.
      // So a file that we create must not hide the user's instructions.
      path === CLAUDE_MD && !isUsersOwn(path) && isUsersOwn(AGENTS_MD) && `@${AGENTS_MD}\n`,
      path === AGENTS_MD &&
        !isUsersOwn(path) &&
        isUsersOwn(CLAUDE_MD) &&
        `Also follow the project's own instructions in ${CLAUDE_MD}, apart from its section on Concorde.\n`,
      composeGuidance('block', path === claudes ? parts : ['spec']),
      forGuard.has(path) && forEveryAgent,
      forGuard.has(path) && isMainAgents && forMainAgent,
    ]
    return createGuidanceEdit(root, path, sections.filter(Boolean).join('\n'))
  })
}

function findGuidanceFile(root: string, agent: GuardedAgent): string {
  if (agent === 'claude') return CLAUDE_MD
  if (agent !== 'gemini') return AGENTS_MD
  const bytes = unlessUnreadable(() => readIfPresent(join(root, AGENT_HOOKS.gemini.file)))
  const settings = jsonOrUndefined(blankComments(`${bytes}`).trim())
  const named = isObject(settings) && isObject(settings.context) && settings.context.fileName
  const names = [named].flat().filter((name) => /^\w[\w.-]*\.md$/.test(`${name}`))
  return names.includes(AGENTS_MD) ? AGENTS_MD : `${names[0] ?? GEMINI_MD}`
}

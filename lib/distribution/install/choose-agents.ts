/** Which agents get the guard's hooks. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { usageError } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import { listIfReadable } from '../../base/files/walk.ts'
import { GUARDED_AGENTS, type GuardedAgent } from '../../base/programs/agent-hooks.ts'
import type { Project } from '../../base/project/project.ts'
import { PLUGIN } from './agents.ts'
import { SKILL } from './paths.ts'
import { readInstalled } from './receipt.ts'
import { resolveLinksInProject } from './user-files.ts'

/** The files by which a project shows that it uses an agent. A folder counts if it holds any. */
const SIGNS: Record<GuardedAgent, string[]> = {
  claude: ['CLAUDE.md', 'CLAUDE.local.md', '.claude'],
  codex: ['AGENTS.md', '.codex'],
  gemini: ['GEMINI.md', '.gemini/settings.json', '.gemini/commands', '.geminiignore'],
  opencode: ['opencode.json', 'opencode.jsonc', '.opencode'],
  cursor: ['.cursor', '.cursorrules', '.cursorignore'],
  copilot: ['copilot-instructions.md', 'instructions', 'copilot', 'agents'].map(
    (name) => `.github/${name}`,
  ),
}

export interface AgentChoice {
  /** Undefined leaves the choice to a later setup. */
  agents?: GuardedAgent[]
  added: GuardedAgent[]
}

/** Named agents are added to the guarded ones. Until a choice has been made, those in use are taken. */
export function chooseAgents(project: Project, names: string[]): AgentChoice {
  const installed = readInstalled(project)
  const present = installed?.agents
  const isNone = names.join().toLowerCase() === 'none'
  const named = isNone ? [] : requireAgents(names)
  const wanted =
    names.length > 0 || present ? named : findAgentsInUse(project.root, installed?.created)
  const agents = GUARDED_AGENTS.filter((each) => wanted.includes(each) || present?.includes(each))
  return {
    agents: agents.length > 0 || isNone ? agents : present,
    added: wanted.filter((agent) => !present?.includes(agent)),
  }
}

export function requireAgents(names: string[]): GuardedAgent[] {
  const unknown = names.find((name) => !GUARDED_AGENTS.some((each) => each === name.toLowerCase()))
  if (unknown === undefined) {
    return GUARDED_AGENTS.filter((agent) => names.some((name) => name.toLowerCase() === agent))
  }
  throw usageError(
    `the guard knows no agent "${unknown}"`,
    `${didYouMean(unknown, [...GUARDED_AGENTS])}The agents are: ${GUARDED_AGENTS.join(', ')}.`,
  )
}

/** The files that Concorde itself has `created` show nothing. */
export function findAgentsInUse(root: string, created: string[] = []): GuardedAgent[] {
  const ours = [...created, '.claude/worktrees', PLUGIN, resolveLinksInProject(root, SKILL), SKILL]
  const isUsers = (path: string, depth = 0): boolean => {
    if (ours.includes(path) || !existsSync(join(root, path))) return false
    const entries = depth < 4 ? listIfReadable(join(root, path)) : undefined
    return !entries || entries.some(({ name }) => isUsers(`${path}/${name}`, depth + 1))
  }
  return GUARDED_AGENTS.filter((agent) => SIGNS[agent].some((path) => isUsers(path)))
}

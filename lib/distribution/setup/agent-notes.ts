import type { Note } from '#schemas/setup'
import { AGENT_HOOKS, type GuardedAgent } from '../../base/programs/agent-hooks.ts'
import type { AgentChoice } from '../install/choose-agents.ts'
import { listHooksSwitchedOff } from '../install/switched-off.ts'

/** These agents skip a project's hooks, and say nothing, until each person has allowed them. */
const APPROVALS: Partial<Record<GuardedAgent, string>> = {
  codex: 'Start Codex here, trust the project, and approve the hooks with /hooks.',
  gemini: "Start Gemini CLI in the project's root, and trust the folder.",
}

/** What the user still has to do before the guard's hooks run. */
export function noteAgents(root: string, { agents = [], added }: AgentChoice): Note[] {
  return [
    ...added.flatMap((agent) => {
      const detail = `${AGENT_HOOKS[agent].title} runs the guard's hooks only for people who have allowed them.`
      return APPROVALS[agent] ? { detail, fix: APPROVALS[agent] } : []
    }),
    ...agents.flatMap((agent) => listHooksSwitchedOff(root, agent)),
  ]
}

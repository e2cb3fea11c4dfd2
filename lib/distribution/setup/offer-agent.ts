import { unlessDamaged } from '../../base/files/stored.ts'
import { AGENTS, type AgentName, findAgent } from '../../base/programs/agents.ts'
import { findAgentsInUse } from '../install/choose-agents.ts'

/** The command that chooses an agent of this machine for the workers, if possible one that the project uses. */
export function offerAgent(root: string): string[] {
  const installed = (Object.keys(AGENTS) as AgentName[]).filter((name) =>
    unlessDamaged(() => findAgent(name)),
  )
  const inUse: string[] = findAgentsInUse(root)
  const agent = installed.find((name) => inUse.includes(name)) ?? installed[0] ?? 'claude'
  const { suggestedId: id } = AGENTS[agent]
  const model = ['--model', id ?? 'main', '--id', id ?? 'MODEL']
  return ['concorde', 'models', 'set', '--backend', agent, ...model]
}

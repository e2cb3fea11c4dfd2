import { join } from 'node:path'
import { readIfPresent, unlessUnreadable } from '../files/files.ts'
import { AGENT_HOOKS, GUARD_HOOK_MARK, type GuardedAgent } from './agent-hooks.ts'

/** Whether the agent's settings in the worktree call the guard. */
export function hasHooks(root: string, agent: GuardedAgent): boolean {
  const { file, layout } = AGENT_HOOKS[agent]
  const settings = unlessUnreadable(() => readIfPresent(join(root, file)))
  return settings !== undefined && (layout === 'plugin' || settings.includes(GUARD_HOOK_MARK))
}

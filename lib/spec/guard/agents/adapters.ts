import type { GuardEvent, GuardedAgent } from '../../../base/programs/agent-hooks.ts'
import type { Adapter, GuardAnswer, Payload } from './call.ts'
import { claude, codex, gemini } from './claude.ts'
import { copilot } from './copilot.ts'
import { cursor } from './cursor.ts'
import { opencode } from './opencode.ts'

export const ADAPTERS: Record<GuardedAgent, Adapter> = {
  claude,
  codex,
  gemini,
  opencode,
  cursor,
  copilot,
}

/** Cursor and Copilot also run the hooks in Claude Code's settings, with their own input. */
export function identifyAgent(named: GuardedAgent, payload: Payload): GuardedAgent {
  if (named !== 'claude') return named
  if ('cursor_version' in payload) return 'cursor'
  return 'timestamp' in payload && !('permission_mode' in payload || 'transcript_path' in payload)
    ? 'copilot'
    : named
}

export function formatAnswer(
  agent: GuardedAgent,
  event: GuardEvent,
  payload: Payload,
  answer: GuardAnswer,
): string {
  const values = ADAPTERS[agent].write(answer, event, payload)
  return values.map((value) => `${JSON.stringify(value)}\n`).join('')
}

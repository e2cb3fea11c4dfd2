import type { GuardAnswer } from '#schemas/guard-answer'
import type { GuardEvent } from '../../../base/programs/agent-hooks.ts'

export type { GuardAnswer }

export type Payload = Record<string, unknown>

/** One call of a hook, in words that are the same for every agent. */
export interface HookCall {
  session: string
  /** Absent for the session's main agent. */
  subagent?: string
  /** Where the agent is now. Its relative paths start here. */
  cwd: string
  /** Where the session began, if the agent tells. */
  home?: string
  /** What the agent gave its tool. */
  input?: unknown
  /** A stop hook has sent the agent back already, or the user has interrupted it. */
  mustStop?: boolean
}

export interface Adapter {
  read(payload: Payload): HookCall
  /** What the hook prints, one JSON value to a line. */
  write(answer: GuardAnswer, event: GuardEvent, payload: Payload): object[]
  /** The only events at which the agent's program can show the user a notice. By default, all. */
  showsNoticesAt?: GuardEvent[]
  /** The events at which it drops what a hook tells the agent. */
  dropsContextAt?: GuardEvent[]
}

export function textIn(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined
}

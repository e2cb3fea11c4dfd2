import { AGENT_HOOKS, type GuardedAgent } from '../../../base/programs/agent-hooks.ts'
import { type Adapter, type HookCall, type Payload, textIn } from './call.ts'

export const claude: Adapter = {
  read: (payload) => ({ ...readClaudeFields(payload), home: process.env.CLAUDE_PROJECT_DIR }),
  write: writeLikeClaude('claude', (hookEventName, permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason },
  })),
}

/** Codex has Claude Code's formats. It does not set that variable, but may have inherited it. */
export const codex: Adapter = { ...claude, read: readClaudeFields }

export const gemini: Adapter = {
  read: readClaudeFields,
  write: writeLikeClaude('gemini', (_, reason) => ({ decision: 'deny', reason })),
}

function readClaudeFields(payload: Payload): HookCall {
  return {
    session: textIn(payload.session_id) ?? '',
    subagent: textIn(payload.agent_id),
    cwd: textIn(payload.cwd) ?? '.',
    input: payload.tool_input,
    mustStop: payload.stop_hook_active === true,
  }
}

function writeLikeClaude(
  agent: GuardedAgent,
  denyEdit: (eventName: string | undefined, reason: string) => object,
): Adapter['write'] {
  return ({ refusal, context, notice }, event, payload) => {
    // Claude Code drops an answer that names another event, and two of its events are our `after-shell`.
    const hookEventName =
      textIn(payload.hook_event_name) ??
      AGENT_HOOKS[agent].hooks.find((hook) => hook.event === event)?.name
    const answer = {
      ...(notice && { systemMessage: notice }),
      ...(context && { hookSpecificOutput: { hookEventName, additionalContext: context } }),
      ...(refusal &&
        (event === 'stop'
          ? { decision: 'block', reason: refusal }
          : denyEdit(hookEventName, refusal))),
    }
    return Object.keys(answer).length > 0 ? [answer] : []
  }
}

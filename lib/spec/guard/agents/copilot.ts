import { jsonOrUndefined } from '../../../base/json/json.ts'
import { type Adapter, textIn } from './call.ts'

export const copilot: Adapter = {
  // It uses the names with underscores for a hook that it finds in Claude Code's settings.
  read(payload) {
    const input = payload.toolArgs ?? payload.tool_input
    return {
      session: textIn(payload.sessionId) ?? textIn(payload.session_id) ?? '',
      cwd: textIn(payload.cwd) ?? '.',
      input: typeof input === 'string' ? (jsonOrUndefined(input) ?? input) : input,
      mustStop: payload.stop_hook_active === true,
    }
  },

  write: ({ refusal, context, notice }, event) => [
    ...(notice ? [{ type: 'progress', message: notice }] : []),
    ...(context ? [{ additionalContext: context }] : []),
    ...(refusal ? [refuse(refusal, event === 'stop')] : []),
  ],

  dropsContextAt: ['prompt'],
}

function refuse(reason: string, isStop: boolean): object {
  return isStop
    ? { decision: 'block', reason }
    : { permissionDecision: 'deny', permissionDecisionReason: reason }
}

import { type Adapter, textIn } from './call.ts'

export const cursor: Adapter = {
  read(payload) {
    const roots = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : []
    const home = textIn(process.env.CURSOR_PROJECT_DIR) ?? textIn(roots[0])
    return {
      session: textIn(payload.conversation_id) ?? textIn(payload.session_id) ?? '',
      cwd: textIn(payload.cwd) ?? home ?? '.',
      home,
      input: payload.tool_input,
      mustStop: Number(payload.loop_count) > 0 || (payload.status ?? 'completed') !== 'completed',
    }
  },

  write({ refusal, context, notice }, event) {
    if (event === 'stop') {
      // It becomes the next message of the chat, which the user reads too.
      const text = [refusal, notice].filter(Boolean).join('\n\n')
      return [text ? { followup_message: text } : {}]
    }
    if (refusal) return [{ permission: 'deny', user_message: refusal, agent_message: refusal }]
    if (event === 'prompt') return [{ continue: true }]
    return context ? [{ additional_context: context }] : []
  },

  showsNoticesAt: ['stop'],
  dropsContextAt: ['prompt'],
}

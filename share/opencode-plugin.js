// Holds opencode to this project's Specs. `concorde setup` writes this file, and replaces your edits.
// See: concorde help guard
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const LAUNCHER = fileURLToPath(new URL('../../.concorde/bin/concorde', import.meta.url))
const EDIT_TOOLS = ['write', 'edit', 'multiedit', 'patch', 'apply_patch']

export const ConcordeGuard = async ({ client, directory }) => {
  const sessions = new Map()
  const sessionOf = (id) => sessions.get(id) ?? sessions.set(id, {}).get(id)

  function ask(event, sessionID, args) {
    const { notice: message, ...answer } = runGuard(event, { sessionID, cwd: directory, args })
    if (!message) return answer
    client.tui.showToast({ body: { message, variant: 'warning', duration: 15000 } }).catch(() => {})
    // `opencode run` has no screen for a toast.
    if (process.argv.includes('run')) console.error(message)
    return answer
  }

  function askAboutTool(when, { tool, sessionID }, args) {
    if (tool === 'bash') return ask(`${when}-shell`, sessionID, args)
    return EDIT_TOOLS.includes(tool) ? ask(`${when}-edit`, sessionID, args) : {}
  }

  // opencode has no hook before it stops, but it goes on if a message arrives during its last step.
  async function sendBack(sessionID) {
    const { refusal: text } = ask('stop', sessionID)
    if (!text) return
    const session = sessionOf(sessionID)
    session.ownText = text
    const body = { ...session.settings, parts: [{ type: 'text', text }] }
    await client.session.promptAsync({ path: { id: sessionID }, body })
  }

  return {
    async 'chat.message'({ sessionID, variant }, { message, parts }) {
      const session = sessionOf(sessionID)
      if (session.ownText && parts[0]?.text === session.ownText) return
      const { context: text } = ask(session.isBriefed ? 'prompt' : 'start', sessionID)
      Object.assign(session, { isBriefed: true, isCompacting: false })
      // Without these, our own message would switch the session to the default agent and model.
      session.settings = { agent: message.agent, model: message.model, variant }
      if (!text) return
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}c`
      parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true })
    },

    async 'tool.execute.before'(call, { args }) {
      const { refusal } = askAboutTool('before', call, args)
      if (refusal) throw new Error(refusal)
    },

    async 'tool.execute.after'(call, result) {
      const { context } = askAboutTool('after', call, call.args)
      if (context) result.output += `\n\n${context}`
    },

    async 'experimental.session.compacting'({ sessionID }) {
      Object.assign(sessionOf(sessionID), { isBriefed: false, isCompacting: true })
    },

    async event({ event: { type, properties } }) {
      if (type === 'session.compacted') sessionOf(properties.sessionID).isCompacting = false
      if (type !== 'message.part.updated') return
      const { part } = properties
      const session = sessionOf(part.sessionID)
      // Some providers also say "stop" after a call of a tool. A summary is no stop either.
      if (part.type === 'tool') session.lastToolMessage = part.messageID
      const isLast = part.reason === 'stop' && part.messageID !== session.lastToolMessage
      if (part.type === 'step-finish' && isLast && !session.isCompacting)
        await sendBack(part.sessionID)
    },
  }
}

/** It blocks, so that `opencode run` cannot end meanwhile. It never throws, since that would be a refusal. */
function runGuard(event, payload) {
  if (!existsSync(LAUNCHER)) return {}
  const args = [LAUNCHER, 'guard', '--agent', 'opencode', '--event', event]
  const options = { input: JSON.stringify(payload), encoding: 'utf8', timeout: 60000 }
  const { status, stdout, stderr, error } = spawnSync('/bin/sh', args, options)
  try {
    if (status === 0) return JSON.parse(stdout || '{}')
  } catch {
    // The notice below covers an answer that is not JSON.
  }
  return { notice: `Concorde's guard did not run: ${stderr?.trim() || error?.message || stdout}` }
}

// Holds opencode to this project's Specs. `concorde setup` writes this file, and replaces your edits.
// See: concorde help guard
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const LAUNCHER = fileURLToPath(new URL('../../.concorde/bin/concorde', import.meta.url))
const EDIT_TOOLS = ['write', 'edit', 'multiedit', 'patch', 'apply_patch']

export const ConcordeGuard = async ({ client, directory }) => {
  /** The sessions that have been briefed, and those that were last sent back by the guard. */
  const [briefed, sentBack] = [new Set(), new Set()]

  const tellUser = (message) => {
    client.tui.showToast({ body: { message, variant: 'warning', duration: 15000 } }).catch(() => {})
    // `opencode run` has no screen for a toast.
    if (process.argv.includes('run')) console.error(message)
  }

  const ask = async (event, payload) => {
    const answer = await runGuard(event, { cwd: directory, ...payload })
    if (answer.notice) tellUser(answer.notice)
    return answer
  }

  const askAboutTool = (when, { tool, sessionID }, args) => {
    if (tool === 'bash') return ask(`${when}-shell`, { sessionID, args })
    return EDIT_TOOLS.includes(tool) ? ask(`${when}-edit`, { sessionID, args }) : {}
  }

  return {
    async 'chat.message'({ sessionID }, { message, parts }) {
      const event = briefed.has(sessionID) ? 'prompt' : 'start'
      briefed.add(sessionID)
      const { context: text } = await ask(event, { sessionID })
      if (!text) return
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}c`
      parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true })
    },

    async 'tool.execute.before'(call, { args }) {
      const { refusal } = await askAboutTool('before', call, args)
      if (refusal) throw new Error(refusal)
    },

    async 'tool.execute.after'(call, result) {
      const { context } = await askAboutTool('after', call, call.args)
      if (context) result.output += `\n\n${context}`
    },

    async event({ event: { type, properties } }) {
      const sessionID = properties?.sessionID
      if (type === 'session.compacted') briefed.delete(sessionID)
      if (type !== 'session.idle') return
      const { refusal } = await ask('stop', { sessionID, mustStop: sentBack.delete(sessionID) })
      if (!refusal) return
      sentBack.add(sessionID)
      const body = { parts: [{ type: 'text', text: refusal }] }
      await client.session.promptAsync({ path: { id: sessionID }, body })
    },
  }
}

/** It never throws, because opencode takes an error for a refusal. */
function runGuard(event, payload) {
  if (!existsSync(LAUNCHER)) return {}
  return new Promise((resolve) => {
    const args = [LAUNCHER, 'guard', '--agent', 'opencode', '--event', event]
    const child = execFile('/bin/sh', args, { timeout: 60000 }, (error, stdout, stderr) => {
      try {
        if (error) throw error
        resolve(JSON.parse(stdout || '{}'))
      } catch ({ message }) {
        resolve({ notice: `Concorde's guard did not run: ${stderr.trim() || message}` })
      }
    })
    child.stdin.on('error', () => {}).end(JSON.stringify(payload))
  })
}

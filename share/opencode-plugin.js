// Holds opencode to the project's Specs. Written by `concorde setup`. See: concorde help guard
import { spawn } from 'node:child_process'
import { fileURLToPath } from 'node:url'

const LAUNCHER = fileURLToPath(new URL('../../.concorde/bin/concorde', import.meta.url))
const EDIT_TOOLS = ['write', 'edit', 'multiedit', 'patch', 'apply_patch']

export const Concorde = async ({ client, directory }) => {
  const started = new Set()
  const argsOfCalls = new Map()

  async function guard(event, input) {
    const answer = await runGuard(event, { cwd: directory, ...input }, directory)
    if (answer.notice) {
      const body = { message: answer.notice, variant: 'warning' }
      client.tui.showToast({ body }).catch(() => {})
    }
    return answer
  }

  function guardTool(when, { tool, sessionID }, args) {
    const kind = tool === 'bash' ? 'shell' : EDIT_TOOLS.includes(tool) && 'edit'
    return kind ? guard(`${when}-${kind}`, { sessionID, tool, args }) : {}
  }

  return {
    async 'chat.message'({ sessionID }, { message, parts }) {
      const event = started.has(sessionID) ? 'prompt' : 'start'
      started.add(sessionID)
      const { context } = await guard(event, { sessionID })
      if (!context) return
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}c`
      const messageID = message.id
      parts.push({ id, sessionID, messageID, type: 'text', text: context, synthetic: true })
    },

    async 'tool.execute.before'(call, { args }) {
      const { refusal } = await guardTool('before', call, args)
      if (refusal) throw new Error(refusal)
      argsOfCalls.set(call.callID, args)
    },

    async 'tool.execute.after'(call, result) {
      const { context } = await guardTool('after', call, argsOfCalls.get(call.callID))
      argsOfCalls.delete(call.callID)
      if (context) result.output += `\n\n${context}`
    },

    async event({ event: { type, properties } }) {
      const sessionID = properties?.sessionID
      if (type === 'session.compacted') started.delete(sessionID)
      // An error includes the user's interruption, after which the agent must stay stopped.
      if (type === 'session.error') started.delete(sessionID)
      if (type !== 'session.idle' || !started.has(sessionID)) return
      const { refusal } = await guard('stop', { sessionID })
      if (!refusal) return
      const body = { parts: [{ type: 'text', text: refusal }] }
      await client.session.prompt({ path: { id: sessionID }, body })
    },
  }
}

/** Never fails, so that a missing or broken Concorde does not block the agent. */
function runGuard(event, input, cwd) {
  return new Promise((resolve) => {
    const child = spawn(LAUNCHER, ['guard', '--agent', 'opencode', '--event', event], { cwd })
    const [stdout, stderr] = [[], []]
    const fail = (why) => resolve({ notice: `Concorde's guard failed: ${why}` })
    child.stdout.on('data', (chunk) => stdout.push(chunk))
    child.stderr.on('data', (chunk) => stderr.push(chunk))
    child.on('error', ({ message }) => fail(message))
    child.on('close', (status) => {
      if (status !== 0) return fail(Buffer.concat(stderr).toString().trim())
      try {
        resolve(JSON.parse(Buffer.concat(stdout).toString() || '{}'))
      } catch ({ message }) {
        fail(message)
      }
    })
    child.stdin.on('error', () => {}).end(JSON.stringify(input))
  })
}

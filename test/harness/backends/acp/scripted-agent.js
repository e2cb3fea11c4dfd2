/**
 * usage: scripted-agent.js SCRIPT
 *
 * An agent of the Agent Client Protocol with no model, for what does not depend on a real one. SCRIPT is
 * JSON: `turns` has a list of steps for each prompt of a conversation. It keeps its prompts in
 * its home folder between launches.
 */
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

const { turns, canLoad = true, version = 1 } = JSON.parse(process.argv[2])
const SESSION = `${process.env.HOME}/session.json`
const sessionId = 'the-session'
const OPTIONS = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
  optionId: kind,
  name: kind,
  kind,
}))
let prompts = []
let model = 'small'
let onAnswer
let isCancelled = false

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const update = (sessionUpdate, fields) =>
  send({ method: 'session/update', params: { sessionId, update: { sessionUpdate, ...fields } } })
const say = (text) => update('agent_message_chunk', { content: { type: 'text', text } })
const describe = () => {
  const options = ['small', 'large', 'retired'].map((value) => ({ value, name: value }))
  return {
    configOptions: [
      { id: 'm', name: 'm', category: 'model', type: 'select', currentValue: model, options },
    ],
  }
}

const METHODS = {
  initialize: () => ({ protocolVersion: version, agentCapabilities: { loadSession: canLoad } }),
  'session/new': () => ({ sessionId, ...describe() }),
  'session/load'() {
    if (!existsSync(SESSION)) throw { code: -32002, message: 'no such session' }
    prompts = JSON.parse(readFileSync(SESSION, 'utf8')).prompts
    say('{"status": "failed", "summary": "This is replayed."}')
    return describe()
  },
  'session/set_config_option'({ value }) {
    if (value !== 'retired') model = value
    return describe()
  },
  'session/cancel'() {
    isCancelled = true
  },
  async 'session/prompt'({ prompt }) {
    prompts.push(prompt[0].text)
    writeFileSync(SESSION, JSON.stringify({ prompts, key: process.env.AGENT_KEY }))
    for (const [index, step] of (turns[prompts.length - 1] ?? []).entries()) {
      const stopReason = isCancelled ? 'cancelled' : await take(step, `call-${index}`)
      if (stopReason) return { stopReason }
    }
    return {
      stopReason: 'end_turn',
      usage: { inputTokens: 100, outputTokens: 10, totalTokens: 110 },
    }
  },
}

/** Returns a reason if the turn ends here. */
async function take({ kind, path, text, cost, error, exit, hang, stop }, toolCallId) {
  if (error) throw error
  if (exit) process.exit(exit)
  if (hang) await new Promise(() => {})
  if (cost) update('usage_update', { used: 1, size: 9, cost: { amount: cost, currency: 'USD' } })
  const filled = text
    ?.replace('$KEY', process.env.AGENT_KEY)
    .replace('$MODEL', model)
    .replace('$PROMPTS', prompts.length)
  for (const piece of filled?.match(/.{1,9}/gs) ?? []) say(piece)
  if (!kind) return stop
  update('tool_call', { toolCallId, title: kind, kind, locations: path && [{ path }] })
  send({
    id: 'ask',
    method: 'session/request_permission',
    params: { sessionId, toolCall: { toolCallId }, options: OPTIONS },
  })
  const answer = await new Promise((resolve) => {
    onAnswer = resolve
  })
  const isAllowed = answer === 'allow_once'
  if (isAllowed && kind === 'edit') writeFileSync(path, 'new\n')
  update('tool_call_update', { toolCallId, status: isAllowed ? 'completed' : 'failed' })
  return isAllowed ? undefined : 'cancelled'
}

createInterface(process.stdin).on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line)
  if (!method) return onAnswer(result.outcome.optionId)
  try {
    const reply = await METHODS[method](params)
    if (id !== undefined) send({ id, result: reply })
  } catch (error) {
    send({ id, error })
  }
})

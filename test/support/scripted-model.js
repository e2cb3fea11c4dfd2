/**
 * usage: scripted-model.js SCRIPT LOG PROGRAM [ARGUMENT...]
 *
 * Serves Anthropic's Messages API on loopback while PROGRAM runs. SCRIPT is a JSON list with one step
 * for each reply of a conversation: `{ tool, input }` or `{ text }`, either with `usage`, `delayMs`,
 * or `errors`, a list of HTTP statuses to answer first. Every request is appended to LOG.
 */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { networkInterfaces } from 'node:os'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'

if (Object.keys(networkInterfaces()).join() !== 'lo') {
  throw new Error('Agents run only in a network namespace that has nothing but loopback.')
}

const [scriptFile, logFile, program, ...args] = process.argv.slice(2)
const server = createServer((request, response) => void answer(request, response)).listen(
  0,
  '127.0.0.1',
)
await once(server, 'listening')
const address = `127.0.0.1:${server.address().port}`
const withAddress = (text) => text.replaceAll('{address}', address)
const script = JSON.parse(withAddress(readFileSync(scriptFile, 'utf8')))

const env = Object.fromEntries(
  Object.entries(process.env).map(([name, value]) => [name, withAddress(value)]),
)
const child = spawn(program, args, { stdio: 'inherit', env })
const [status] = await once(child, 'exit')
process.exit(status ?? 1)

async function answer(request, response) {
  const body = await json(request).catch(() => null)
  appendFileSync(
    logFile,
    `${JSON.stringify({ url: request.url, headers: request.headers, body, at: Date.now() })}\n`,
  )
  if (!request.url.includes('/v1/messages?')) return response.end('{"input_tokens":1}')

  // Each reply carries its step's number, which survives however the agent reshapes its history.
  const numbers = [...JSON.stringify(body.messages).matchAll(/scripted_(\d+)/g)].map(([, number]) =>
    Number(number),
  )
  const index = Math.max(-1, ...numbers) + 1
  const step = script[index] ?? { text: 'I have nothing more to say.' }
  await sleep(step.delayMs ?? 0)
  const status = step.errors?.shift()
  if (status) {
    response.writeHead(status, { 'content-type': 'application/json' })
    return response.end(
      JSON.stringify({
        type: 'error',
        error: { type: 'api_error', message: `scripted ${status}` },
      }),
    )
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const event of eventsOf(step, `scripted_${index}`, body.model)) {
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
  }
  response.end()
}

function eventsOf(
  { tool, input, text, usage = { input_tokens: 100, output_tokens: 10 } },
  mark,
  model,
) {
  const [block, delta] = tool
    ? [
        { type: 'tool_use', id: `toolu_${mark}`, name: tool, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: `${text} (${mark})` },
      ]
  const message = {
    id: `msg_${mark}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    usage,
  }
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ]
}

/**
 * usage: scripted-model.js ADDRESS SCRIPT LOG PROGRAM [ARGUMENT...]
 *
 * Serves Anthropic's Messages API, also as in cloud-apis.js, and those of model-apis.js on loopback while PROGRAM runs. SCRIPT is a JSON list with one step
 * for each reply of a conversation: `{ tool, input }` or `{ text }`. A step may also have `usage`,
 * `delayMs`, `redirect` (a URL on another host to ask first) and `errors`. That is a list of responses to
 * give first, each an HTTP status or `{ status, headers, body }`.
 * With `renewal: { token, file, text, error? }`, it rejects that token and writes the file, as if the user's own
 * agent had just renewed the login.
 * Several conversations are an object of such lists, each under a pattern that its first message matches.
 * Every request is appended to LOG.
 */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { networkInterfaces } from 'node:os'
import { json, text as readText } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { answerOther, ENDED_LOGIN, MESSAGES_URL, streamFromBedrock } from './cloud-apis.js'
import { OTHER_APIS, streamReply } from './model-apis.js'

if (Object.keys(networkInterfaces()).join() !== 'lo') {
  throw new Error('Agents run only in a network namespace that has nothing but loopback.')
}

const [address, scriptFile, logFile, program, ...args] = process.argv.slice(2)
const script = JSON.parse(readFileSync(scriptFile, 'utf8'))
const [host, port] = address.split(':')
const server = createServer((request, response) => void answer(request, response))
await once(server.listen(Number(port), host), 'listening')

const child = spawn(program, args, { stdio: 'inherit' })
const [status] = await once(child, 'exit')
process.exit(status ?? 1)

async function answer(request, response) {
  const sent = await readText(request).catch(() => '')
  const body = await json([sent]).catch(() => null)
  appendFileSync(
    logFile,
    `${JSON.stringify({ url: request.url, headers: request.headers, body, at: Date.now() })}\n`,
  )
  const api = OTHER_APIS.find(({ url }) => url.test(request.url))
  if (sent.includes(`refresh_token=${ENDED_LOGIN}`)) {
    const reason = {
      error: 'invalid_grant',
      error_description: 'reauth related error (invalid_rapt)',
    }
    return answerWithError(response, { status: 400, body: reason })
  }
  if (!api && !MESSAGES_URL.test(request.url)) {
    response.writeHead(200, { 'content-type': 'application/json' })
    return response.end(JSON.stringify(answerOther(request)))
  }
  // Codex tries a WebSocket first, and takes this status for a no.
  if (api && !body) return response.writeHead(426).end()
  // opencode asks for a session's title without tools. Codex's newer models get theirs in `input`.
  if (api && !body.tools?.length && !body.input)
    return streamReply(response, api, { text: 'Title' }, 'aside')
  if (!body.stream && !body.tools?.length) return answerAside(response, body.model)

  // Each reply carries its step's number, which survives however the agent reshapes its history.
  const messages = api?.history(body) ?? body.messages
  const numbers = [...JSON.stringify(messages).matchAll(/scripted_(\d+)/g)].map(([, number]) =>
    Number(number),
  )
  const index = Math.max(-1, ...numbers) + 1
  const step = stepsFor(api ? messages.filter(isFromUser).slice(0, 2) : messages[0])[index] ?? {
    text: 'I have nothing more to say.',
  }
  await sleep(step.delayMs ?? 0)
  if (step.redirect && new URL(step.redirect).host !== request.headers.host) {
    return response.writeHead(307, { location: step.redirect }).end()
  }
  if (step.renewal && request.headers.authorization?.includes(step.renewal.token)) {
    writeFileSync(step.renewal.file, step.renewal.text)
    return answerWithError(response, step.renewal.error ?? { status: 401 })
  }
  const error = step.errors?.shift()
  if (error) return answerWithError(response, typeof error === 'number' ? { status: error } : error)
  if (api) return streamReply(response, api, step, `scripted_${index}`, body.model)
  // The clouds name the model in the URL.
  const model = body.model ?? /claude-[\w-]+/.exec(request.url)?.[0]
  const events = eventsOf(step, `scripted_${index}`, model)
  if (request.url.includes('/invoke')) return streamFromBedrock(response, events)
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const event of events) {
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
  }
  response.end()
}

function answerWithError(response, { status, headers, body }) {
  const plain = { type: 'error', error: { type: 'api_error', message: `scripted ${status}` } }
  response.writeHead(status, { 'content-type': 'application/json', ...headers })
  response.end(typeof body === 'string' ? body : JSON.stringify(body ?? plain))
}

/** After a turn, a background session asks how it stands. Without an answer it stays "working". */
function answerAside(response, model) {
  const text = JSON.stringify({ state: 'done', detail: 'ok', tempo: 'idle', output: {} })
  const usage = { input_tokens: 0, output_tokens: 0 }
  const message = { id: 'msg_aside', type: 'message', role: 'assistant', model, usage }
  response.writeHead(200, { 'content-type': 'application/json' })
  response.end(
    JSON.stringify({ ...message, content: [{ type: 'text', text }], stop_reason: 'end_turn' }),
  )
}

/** Some agents put a message of their own before the user's first. */
function isFromUser({ role }) {
  return role === 'user'
}

function stepsFor(opening) {
  if (Array.isArray(script)) return script
  const text = JSON.stringify(opening)
  const [pattern, steps = []] =
    Object.entries(script).find(([each]) => new RegExp(each).test(text)) ?? []
  const [, match] = new RegExp(pattern).exec(text)
  // A step may need an id that only the opening has.
  return match ? JSON.parse(JSON.stringify(steps).replaceAll('{{match}}', match)) : steps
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

/**
 * The APIs that scripted-model.js serves besides Anthropic's: OpenAI's two, and Gemini's. Each turns a
 * step into the events of one streamed reply. `mark` goes into the reply, and comes back in the history.
 */

const USAGE = { input_tokens: 100, output_tokens: 10 }

/** As Codex uses it. A step whose `input` is text calls a free-form tool, such as apply_patch. */
function responsesEvents({ tool, input, text, usage = USAGE }, mark) {
  const call = { call_id: `call_${mark}`, name: tool }
  const item = !tool
    ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }
    : typeof input === 'string'
      ? { type: 'custom_tool_call', ...call, input }
      : { type: 'function_call', ...call, arguments: JSON.stringify(input) }
  const total_tokens = usage.input_tokens + usage.output_tokens
  return [
    { type: 'response.created', response: { id: `resp_${mark}` } },
    { type: 'response.output_item.done', item },
    {
      type: 'response.completed',
      response: { id: `resp_${mark}`, usage: { ...usage, total_tokens } },
    },
  ]
}

/** As opencode uses it, for a provider that is compatible with OpenAI. */
function chatEvents({ tool, input, text, usage = USAGE }, mark, model) {
  const call = { name: tool, arguments: JSON.stringify(input) }
  const delta = tool
    ? { tool_calls: [{ index: 0, id: `call_${mark}`, type: 'function', function: call }] }
    : { content: text }
  const chunk = { id: `chat_${mark}`, object: 'chat.completion.chunk', created: 0, model }
  return [
    { ...chunk, choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
    {
      ...chunk,
      choices: [{ index: 0, delta: {}, finish_reason: tool ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: usage.input_tokens, completion_tokens: usage.output_tokens },
    },
    '[DONE]',
  ]
}

function geminiEvents({ tool, input, text, usage = USAGE }, mark) {
  const part = tool ? { functionCall: { id: `call_${mark}`, name: tool, args: input } } : { text }
  const { input_tokens: promptTokenCount, output_tokens: candidatesTokenCount } = usage
  return [
    {
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount, candidatesTokenCount },
    },
  ]
}

/** `history` picks the conversation out of a request's body. */
export const OTHER_APIS = [
  { url: /\/responses(\?|$)/, history: (body) => body.input, events: responsesEvents },
  { url: /\/completions(\?|$)/, history: (body) => body.messages, events: chatEvents },
  { url: /:streamGenerateContent\b/, history: (body) => body.contents, events: geminiEvents },
]

export function streamReply(response, api, step, mark, model) {
  const marked = step.tool ? step : { ...step, text: `${step.text} (${mark})` }
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const event of api.events(marked, mark, model)) {
    const name = event.type ? `event: ${event.type}\n` : ''
    response.write(`${name}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
  }
  response.end()
}

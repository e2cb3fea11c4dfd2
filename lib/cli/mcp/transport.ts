/**
 * One JSON-RPC message per line, on stdin and stdout. The SDK's own transport leaves a malformed line
 * unanswered, and closes for good on a long one.
 */
import { isUtf8 } from 'node:buffer'
import { isObject, jsonOrUndefined } from '../../base/json/json.ts'
import {
  CallToolRequestSchema,
  ErrorCode,
  InitializeRequestSchema,
  JSONRPCMessageSchema,
  ListToolsRequestSchema,
  type Transport,
} from './sdk.ts'

const MAX_LINE_MIB = 10
const MAX_LINE_BYTES = MAX_LINE_MIB * 1024 * 1024

/** How much is kept of each end of a line that is too long, to find the request's id. */
const EDGE_BYTES = 512

const NEWLINE = 0x0a

/** The SDK reports wrong `params` of these as an internal error. */
const REQUEST_SCHEMAS = [InitializeRequestSchema, ListToolsRequestSchema, CallToolRequestSchema]

/** Clients write the id either before `params` or after it. One inside `params` must not match. */
const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")\s*`
const OTHER_MEMBER = String.raw`\s*"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"\s*`
const ID_AT_START = new RegExp(String.raw`^\s*\{(?:${OTHER_MEMBER},)*\s*${ID}[,}]`)
const ID_AT_END = new RegExp(String.raw`,\s*${ID}(?:,${OTHER_MEMBER})*\}\s*$`)

/** Null when the request's id is unknown. */
type RequestId = string | number | null

interface RequestRefusal {
  id: RequestId
  code: ErrorCode
  message: string
}

export class LineTransport implements Transport {
  onmessage?: Transport['onmessage']
  onclose?: Transport['onclose']

  /** The current line so far, or only its last bytes once it is too long. */
  #chunks: Buffer[] = []
  #length = 0
  #isRefused = false

  async start(): Promise<void> {
    process.stdin.on('data', (chunk: Buffer) => this.#read(chunk))
    process.stdin.on('end', () => this.#endLine())
  }

  async send(message: object): Promise<void> {
    process.stdout.write(`${JSON.stringify(message)}\n`)
  }

  async close(): Promise<void> {
    this.onclose?.()
  }

  #read(chunk: Buffer): void {
    let start = 0
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#append(chunk.subarray(start, end))
      this.#endLine()
      start = end + 1
    }
    this.#append(chunk.subarray(start))
  }

  #append(bytes: Buffer): void {
    const wasTooLong = this.#length > MAX_LINE_BYTES
    this.#chunks.push(bytes)
    this.#length += bytes.length
    if (this.#length <= MAX_LINE_BYTES) return
    const kept = Buffer.concat(this.#chunks)
    this.#chunks = [kept.subarray(-EDGE_BYTES)]
    const id = wasTooLong ? null : findId(kept, ID_AT_START)
    if (id !== null) this.#refuseLongLine(id)
  }

  #endLine(): void {
    const line = Buffer.concat(this.#chunks)
    if (this.#length <= MAX_LINE_BYTES) this.#deliver(line)
    else if (!this.#isRefused) this.#refuseLongLine(findId(line, ID_AT_END))
    this.#chunks = []
    this.#length = 0
    this.#isRefused = false
  }

  #deliver(line: Buffer): void {
    if (line.toString().trim() === '') return
    const parsed = parseLine(line)
    if (parsed && 'refusal' in parsed) this.#refuse(parsed.refusal)
    else if (parsed) this.onmessage?.(parsed.message)
  }

  #refuseLongLine(id: RequestId): void {
    this.#isRefused = true
    const message = `The request is longer than ${MAX_LINE_MIB} MiB. Send less, or put the text in a file and name that.`
    this.#refuse({ id, code: ErrorCode.InvalidRequest, message })
  }

  #refuse({ id, ...error }: RequestRefusal): void {
    void this.send({ jsonrpc: '2.0', id, error })
  }
}

/** Gives the message, the error to answer with, or undefined for a line that gets no answer. */
function parseLine(line: Buffer) {
  const refuse = (id: RequestId, code: ErrorCode, message: string) => ({
    refusal: { id, code, message },
  })
  const value = isUtf8(line) ? jsonOrUndefined(line.toString()) : undefined
  if (value === undefined) {
    const id = findId(line, ID_AT_START) ?? findId(line, ID_AT_END)
    const problem = `The request is not valid ${isUtf8(line) ? 'JSON' : 'UTF-8'}.`
    return refuse(id, ErrorCode.ParseError, `${problem} Send one JSON object per line.`)
  }
  const members: Record<string, unknown> = isObject(value) ? value : {}
  const id = typeof members.id === 'string' || typeof members.id === 'number' ? members.id : null
  const { data: message } = JSONRPCMessageSchema.safeParse(value)
  if (!message) {
    // If both sides answered a malformed response, they would never stop.
    if (!('method' in members) && ('result' in members || 'error' in members)) return undefined
    const remedy = 'Send one object with "jsonrpc": "2.0", "id", "method" and optional "params".'
    return refuse(id, ErrorCode.InvalidRequest, `The request is not JSON-RPC 2.0. ${remedy}`)
  }
  const schema = REQUEST_SCHEMAS.find(({ shape }) => shape.method.value === members.method)
  const [issue] = schema?.safeParse(value).error?.issues ?? []
  if (!issue) return { message }
  const problem = `The request has a wrong ${issue.path.join('.')}. ${issue.message}.`
  return refuse(id, ErrorCode.InvalidParams, problem)
}

/** The id of a request that cannot be parsed. Without it, the client would wait for an answer in vain. */
function findId(line: Buffer, pattern: RegExp): RequestId {
  const edge = pattern === ID_AT_START ? line.subarray(0, EDGE_BYTES) : line.subarray(-EDGE_BYTES)
  const id = pattern.exec(edge.toString())?.[1]
  return (jsonOrUndefined(id ?? '') as RequestId | undefined) ?? null
}

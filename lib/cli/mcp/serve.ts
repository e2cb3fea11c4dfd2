import { finished } from 'node:stream/promises'
import { asRefusal, type Refusal } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import { commandTable } from '../../base/installation/installation.ts'
import { missingPart } from '../load.ts'
import { rootFinder } from './root.ts'
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  Server,
  StdioServerTransport,
} from './sdk.ts'
import { type Connection, callTool, listingOf, type Tool } from './tool.ts'

export interface Service {
  name: string
  /** What a model should know before it calls any tool. */
  instructions: string
  tools: Record<string, Tool>
  experimental?: Record<string, object>
  /** The JSON that goes with `isError`. */
  failure(refusal: Refusal): unknown
}

/** Speaks MCP on stdin and stdout until stdin ends. Calls under way by then are still answered. */
export async function serve(
  service: Service,
  root: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { name, instructions, experimental } = service
  const tools = new Map(Object.entries(service.tools))
  const server = new Server(
    { name, version: commandTable().version },
    { capabilities: { tools: {}, experimental }, instructions },
  )
  const ended = new AbortController()
  const findRoot = rootFinder(server, root, ended.signal)

  const connection: Connection = {
    ended: ended.signal,
    signal,
    notify: (method, params) => server.notification({ method, params }),
  }

  server.setRequestHandler(ListToolsRequestSchema, async () => {
    const root = await findRoot().catch(() => undefined)
    const offered = [...tools].filter(([, { command }]) => !missingPart(root, command))
    return { tools: offered.map(([key, tool]) => listingOf(key, tool)) }
  })
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const tool = tools.get(params.name)
    if (!tool) throw unknownTool(params.name, [...tools.keys()])
    try {
      const root = await findRoot()
      const missing = missingPart(root, tool.command)
      if (missing) throw missing
      return asText(await callTool(tool, params.arguments ?? {}, root, connection))
    } catch (error) {
      return { ...asText(service.failure(asRefusal(error))), isError: true }
    }
  })
  server.onerror = ({ message }) => console.error(`${name}: ${message}`)
  // With the transport closed or the client gone, nothing more can be answered.
  server.onclose = () => process.stdin.destroy()
  process.stdout.on('error', () => process.stdin.destroy())
  signal.addEventListener('abort', () => process.stdin.destroy())

  await server.connect(new StdioServerTransport())
  await finished(process.stdin, { writable: false }).catch(() => {})
  ended.abort()
}

/** For a server that cannot start. A client reads stdout as the protocol, so nothing goes there. */
export function refusalOnStderr(command: string, exitCode: number) {
  return ({ locatedDetail, code, fields }: Refusal) => ({
    message: `concorde ${command}: ${locatedDetail} (${code})\n  ${fields.remedy}`,
    exitCode,
  })
}

function asText(value: unknown): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }] }
}

function unknownTool(name: string, known: string[]): McpError {
  const remedy = `${didYouMean(name, known)}The tools are: ${known.join(', ')}.`
  return new McpError(ErrorCode.InvalidParams, `The tool "${name}" is unknown. ${remedy}`)
}

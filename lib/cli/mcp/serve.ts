import { finished } from 'node:stream/promises'
import { asRefusal, type Refusal } from '../../base/errors.ts'
import { commandTable } from '../../base/installation.ts'
import { didYouMean } from '../../base/suggest.ts'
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
import { callTool, listingOf, type Tool } from './tool.ts'

export interface Service {
  name: string
  /** What a model should know before it calls any tool. */
  instructions: string
  tools: Record<string, Tool>
  /** The JSON that goes with `isError`. */
  failure(refusal: Refusal): unknown
}

/** Speaks MCP on stdin and stdout until stdin ends. Calls under way by then are still answered. */
export async function serve(service: Service, root: string | undefined): Promise<void> {
  const { name, instructions } = service
  const tools = new Map(Object.entries(service.tools))
  const server = new Server(
    { name, version: commandTable().version },
    { capabilities: { tools: {} }, instructions },
  )
  const ended = new AbortController()
  const findRoot = rootFinder(server, root, ended.signal)

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [...tools].map(([key, tool]) => listingOf(key, tool)),
  }))
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const tool = tools.get(params.name)
    if (!tool) throw unknownTool(params.name, [...tools.keys()])
    try {
      return asText(await callTool(tool, params.arguments ?? {}, await findRoot()))
    } catch (error) {
      return { ...asText(service.failure(asRefusal(error))), isError: true }
    }
  })
  server.onerror = ({ message }) => console.error(`${name}: ${message}`)
  // With the transport closed or the client gone, nothing more can be answered.
  server.onclose = () => process.stdin.destroy()
  process.stdout.on('error', () => process.stdin.destroy())

  await server.connect(new StdioServerTransport())
  await finished(process.stdin, { writable: false }).catch(() => {})
  ended.abort()
}

function asText(value: unknown): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }] }
}

function unknownTool(name: string, known: string[]): McpError {
  const remedy = `${didYouMean(name, known)}The tools are: ${known.join(', ')}.`
  return new McpError(ErrorCode.InvalidParams, `The tool "${name}" is unknown. ${remedy}`)
}

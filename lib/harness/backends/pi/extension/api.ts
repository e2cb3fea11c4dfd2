/** The part of pi's extension API that Concorde uses. It is the same from 0.74 to 1.10. */
import type { Message } from '../events.ts'

interface Context {
  model?: { provider: string; id: string }
  abort(): void
}

export interface ToolResult {
  content: { type: 'text'; text: string }[]
  details: unknown
  /** Asks pi to make no further request. */
  terminate?: boolean
}

export interface Tool<Input = never> {
  name: string
  label: string
  description: string
  parameters: object
  /** What it throws reaches the model as an error. */
  execute(id: string, input: Input, signal?: AbortSignal): Promise<ToolResult>
}

interface Handlers {
  before_agent_start(event: unknown, context: Context): { systemPrompt: string }
  tool_call(event: {
    toolName: string
    input: { path?: string }
  }): { block: true; reason: string } | undefined
  turn_end(event: { message: Message }, context: Context): void
}

export interface Pi {
  on<Name extends keyof Handlers>(event: Name, handler: Handlers[Name]): void
  registerTool(tool: Tool): void
}

export function textResult(text: string): ToolResult {
  return { content: [{ type: 'text', text }], details: {} }
}

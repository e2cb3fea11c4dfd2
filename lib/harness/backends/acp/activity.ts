import type { ToolCallUpdate } from '@agentclientprotocol/sdk'
import { isObject } from '../../../base/json/json.ts'
import { type AgentActivity, ToolCalls, type ToolWords } from '../common/activity.ts'
import { parseEvent } from '../common/agents.ts'
import { STOP_ADVICE } from '../common/explain-refusal.ts'
import type { ClientEvent } from './client/protocol.ts'

/** By the protocol's kinds of tool. */
const TOOLS: ToolWords = {
  read: ['reading', 'path'],
  edit: ['editing', 'path'],
  delete: ['deleting', 'path'],
  move: ['moving', 'path'],
  search: ['searching for', 'pattern'],
  execute: ['running', 'command'],
  think: ['thinking'],
}

/** Reads from each line of the client's output what the agent is doing. */
export function createActivityReader(root: string): (line: string) => AgentActivity[] {
  const calls = new ToolCalls(TOOLS, root)
  return (line) => {
    const event = parseEvent<ClientEvent>(line)
    switch (event?.type) {
      case 'prompt':
        return calls.ready()
      case 'note':
        return [{ kind: 'action', text: event.text }]
      case 'tool_call':
        return calls.begin(event.call.toolCallId, event.call.kind, describeInput(event.call))
      case 'tool_result':
        return calls.end(event.call.toolCallId, undefined)
      case 'refusal': {
        const [reason] = event.reason.split(`. ${STOP_ADVICE}`)
        return [{ kind: 'refusal', text: `refused ${event.use}: ${reason}` }]
      }
      default:
        return []
    }
  }
}

function describeInput({ title, locations, rawInput }: ToolCallUpdate): object {
  const path = locations?.map((location) => location.path).join(', ') || title
  return { pattern: title, command: title, ...(isObject(rawInput) && rawInput), path }
}

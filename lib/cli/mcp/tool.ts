import type { ErrorCode } from '../../base/errors/codes.ts'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import type { Given } from '../arguments.ts'
import { type CommandName, callCommand } from '../call.ts'
import type { Parameter } from '../declaration.ts'
import { loadCommand } from '../load.ts'
import { isRepeatable } from '../usage.ts'
import type { ToolListing } from './sdk.ts'

/** A command offered as an MCP tool. Types, choices and help come from the command's declaration. */
export interface Tool {
  command: CommandName
  /** By default the command's summary. */
  description?: string
  /**
   * The command's parameter for each argument. A caller can set no other, so mind any that
   * names a file to read: `-` would be the protocol's own stream.
   */
  arguments: Record<string, string>
  /** The JSON Schema of each argument that is the tool's own, and no parameter of the command. */
  own?: Record<string, object>
  /** Arguments that the command can do without, but the tool cannot. */
  required?: string[]
  readOnly: boolean
  /** Gives the answer, or throws a refusal. */
  answer(call: Call): unknown
}

/** What lasts from one call to the next. */
export interface Connection {
  /** Aborts when the client has gone. */
  ended: AbortSignal
  /** Aborts when the server is told to stop. */
  signal: AbortSignal
  notify(method: string, params: Record<string, unknown>): Promise<void>
}

export interface Call extends Connection {
  root: string
  /** The arguments, each under its parameter's name, or its own if it has no parameter. */
  values: Given
  /** Runs the command on the arguments and `further` parameters, and gives what it printed. */
  invoke(further?: Given): Promise<unknown>
}

export function listingOf(name: string, tool: Tool): ToolListing {
  const parameters = parametersOf(tool)
  return {
    name,
    description: tool.description ?? `${loadCommand(tool.command).declaration.summary}.`,
    inputSchema: {
      type: 'object',
      properties: {
        ...Object.fromEntries(parameters.map(([key, each]) => [key, schemaOf(each)])),
        ...tool.own,
      },
      required: requiredOf(tool).map(([key]) => key),
      additionalProperties: false,
    },
    annotations: { readOnlyHint: tool.readOnly },
  }
}

export async function callTool(tool: Tool, given: Given, root: string, connection: Connection) {
  checkNames(tool, given)
  const values = Object.fromEntries(
    Object.entries(given).map(([key, value]) => [tool.arguments[key] ?? key, value]),
  )
  const parameters = Object.entries(tool.arguments).map(([key, name]) => [name, given[key]])
  const invoke = async (further?: Given) => {
    const all = { ...Object.fromEntries(parameters), ...further }
    return callCommand({ root, signal: connection.signal }, tool.command, all as object)
  }
  return tool.answer({ ...connection, root, values, invoke })
}

/** The command checks the values. It would call a wrong or missing argument by its flag's name. */
function checkNames(tool: Tool, given: Given): void {
  const names = Object.keys({ ...tool.arguments, ...tool.own })
  const remedy = `The arguments are: ${names.join(', ') || 'none'}.`
  const unknown = Object.keys(given).find((key) => !names.includes(key))
  if (unknown !== undefined) {
    throw usageError(`the argument "${unknown}" is unknown`, didYouMean(unknown, names) + remedy)
  }
  for (const [key, refusal = 'invalid_command'] of requiredOf(tool)) {
    if ([given[key] ?? []].flat().length > 0) continue
    throw new Refusal({ code: refusal, detail: `the argument "${key}" is required`, remedy })
  }
}

/** Each with the code that refuses its absence. */
function requiredOf(tool: Tool): [key: string, refusal?: ErrorCode][] {
  const own = Object.keys(tool.own ?? {}).filter((key) => tool.required?.includes(key))
  const declared = parametersOf(tool).filter(([, { required }]) => required)
  return [
    ...declared.map(([key, { refusal }]): [string, ErrorCode?] => [key, refusal]),
    ...own.map((key): [string] => [key]),
  ]
}

function parametersOf(tool: Tool): [string, Parameter][] {
  const { parameters } = loadCommand(tool.command).declaration
  return Object.entries(tool.arguments).map(([key, name]) => {
    const parameter = parameters[name]
    if (!parameter) throw new Error(`concorde ${tool.command} has no parameter "${name}"`)
    return [key, { ...parameter, required: parameter.required || tool.required?.includes(key) }]
  })
}

function schemaOf(parameter: Parameter): object {
  const { type, help: description, choices, whole, minimum = 0, required } = parameter
  if (type === 'switch') return { type: 'boolean', description }
  if (type === 'number') return { type: whole ? 'integer' : 'number', minimum, description }
  const word = { type: 'string', enum: choices }
  if (!isRepeatable(parameter)) return { ...word, description }
  return { type: 'array', items: word, minItems: required ? 1 : 0, description }
}

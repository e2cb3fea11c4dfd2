import { Refusal, usageError } from '../../base/errors.ts'
import { didYouMean } from '../../base/suggest.ts'
import type { Given } from '../arguments.ts'
import type { Parameter } from '../declaration.ts'
import { loadCommand } from '../load.ts'
import { isRepeatable } from '../usage.ts'
import type { ToolListing } from './sdk.ts'

/** A command offered as an MCP tool. Types, choices and help come from the command's declaration. */
export interface Tool {
  command: string
  /**
   * The command's parameter for each argument. A caller can set no other, so leave out any that
   * names a file to read: `-` would be the protocol's own stream.
   */
  arguments: Record<string, string>
  /** Arguments that the command can do without, but the tool cannot. */
  required?: string[]
  readOnly: boolean
  /** Picks the answer from what the command printed, or throws its refusal. */
  answer(output: unknown): unknown
}

export function listingOf(name: string, tool: Tool): ToolListing {
  const parameters = parametersOf(tool)
  return {
    name,
    description: `${loadCommand(tool.command).declaration.summary}.`,
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(parameters.map(([key, each]) => [key, schemaOf(each)])),
      required: parameters.filter(([, { required }]) => required).map(([key]) => key),
      additionalProperties: false,
    },
    annotations: { readOnlyHint: tool.readOnly },
  }
}

export async function callTool(tool: Tool, given: Given, root: string): Promise<unknown> {
  checkNames(tool, given)
  const values = Object.entries(tool.arguments).map(([key, parameter]) => [parameter, given[key]])
  const { output } = await loadCommand(tool.command).invoke({ ...Object.fromEntries(values), root })
  return tool.answer(output)
}

/** The command checks the values. It would call a wrong or missing argument by its flag's name. */
function checkNames(tool: Tool, given: Given): void {
  const names = Object.keys(tool.arguments)
  const remedy = `The arguments are: ${names.join(', ') || 'none'}.`
  const unknown = Object.keys(given).find((key) => !names.includes(key))
  if (unknown !== undefined) {
    throw usageError(`the argument "${unknown}" is unknown`, didYouMean(unknown, names) + remedy)
  }
  for (const [key, { required, refusal = 'invalid_command' }] of parametersOf(tool)) {
    if (!required || [given[key] ?? []].flat().length > 0) continue
    throw new Refusal({ code: refusal, detail: `the argument "${key}" is required`, remedy })
  }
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

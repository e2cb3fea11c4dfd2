import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import type { Given } from '../arguments.ts'
import { type CommandName, callCommand, type FlagsOf, type ResultOf } from '../call.ts'
import type { McpClient } from '../context.ts'
import type { Input, Parameter, Parameters } from '../declaration.ts'
import { checkInput } from '../input.ts'
import { loadCommand } from '../load.ts'
import { isRepeatable } from '../usage.ts'
import { PAGE_PARAMETERS, type Page, selectPage } from './paging.ts'
import type { ToolListing } from './sdk.ts'

type Flag<Name extends CommandName> = keyof FlagsOf<Name> & string

interface ToolDefinition<Name extends CommandName, Own extends Parameters, Answer> {
  /** By default the command's summary. */
  description?: string
  readOnly?: boolean
  /**
   * The flags that a client may set, each as `FLAG` or `ARGUMENT=FLAG`. Take care with a flag that names
   * a file to read: `-` would be the protocol's own stream.
   */
  flags?: (Flag<Name> | `${string}=${Flag<Name>}`)[]
  /** Arguments that are not flags of the command. */
  own?: Own
  /** The JSON Schema of each argument that is an object. The command checks its value. */
  objects?: Record<string, object>
  /** Arguments that the tool needs although the command does not. */
  required?: string[]
  /** Picks the lists in the answer that grow with the project. This gives the tool `limit` and `cursor`. */
  lists?(answer: NoInfer<Answer>): object[]
  /** Gives the answer, or throws a refusal. By default the answer is what the command prints. */
  answer?(call: ToolCall<Name, Own>): Answer | Promise<Answer>
}

interface ToolCall<Name extends CommandName, Own extends Parameters = Parameters> {
  root: string
  own: Input<Own>
  /** All the arguments as the client sent them, not yet checked. */
  given: Given
  /** Runs the command with the client's flags and `overrides`, and gives what it printed. */
  invoke(overrides?: Partial<FlagsOf<Name>>): Promise<ResultOf<Name>>
}

/** A command offered as an MCP tool. Types, choices and help come from the command's declaration. */
export interface Tool {
  command: CommandName
  describe(name: string): ToolListing
  call(
    given: Given,
    caller: { root: string; signal: AbortSignal; client: McpClient },
  ): Promise<Page>
}

export function defineTool<
  Name extends CommandName,
  const Own extends Parameters = Record<never, Parameter>,
  Answer = ResultOf<Name>,
>(command: Name, definition: ToolDefinition<Name, Own, Answer>): Tool {
  const { description, readOnly = false, own = {} as Own, objects = {}, lists, answer } = definition
  const flags = (definition.flags ?? []).map((each) => {
    const [argument = each, flag = argument] = each.split('=')
    return { argument, flag }
  })

  /** Loads the command, so it is called only for the tools of installed parts. */
  function listArguments() {
    const declared = loadCommand(command).declaration.parameters
    const parameters: Parameters = {
      ...Object.fromEntries(
        flags.map(({ argument, flag }) => [argument, declared[flag] as Parameter]),
      ),
      ...own,
      ...(lists && PAGE_PARAMETERS),
    }
    const names = Object.keys({ ...parameters, ...objects })
    const required = names.filter(
      (name) => parameters[name]?.required || definition.required?.includes(name),
    )
    return { parameters, names, required }
  }

  return {
    command,

    describe(name) {
      const { parameters, required } = listArguments()
      const schemas = Object.entries(parameters).map(([key, parameter]) => [
        key,
        schemaOf(parameter, required.includes(key)),
      ])
      const properties = { ...Object.fromEntries(schemas), ...objects }
      return {
        name,
        description: description ?? `${loadCommand(command).declaration.summary}.`,
        inputSchema: { type: 'object', properties, required, additionalProperties: false },
        annotations: { readOnlyHint: readOnly },
      }
    },

    async call(given, caller) {
      checkNames(given, listArguments())
      const page = checkOwnArguments(given, PAGE_PARAMETERS)
      // These come from the client, so only the command can check them.
      const values = Object.fromEntries(flags.map(({ argument, flag }) => [flag, given[argument]]))
      const invoke = async (overrides?: object) =>
        (await callCommand(caller, command, { ...values, ...overrides } as never)) as ResultOf<Name>
      const call = { root: caller.root, own: checkOwnArguments(given, own), given, invoke }
      const whole = (await (answer ? answer(call) : invoke())) as Answer
      return lists ? selectPage(whole, lists(whole), page) : { json: JSON.stringify(whole) }
    },
  }
}

/** The command would report a wrong or missing argument by its flag's name, which the client never saw. */
function checkNames(
  given: Given,
  { parameters, names, required }: { parameters: Parameters; names: string[]; required: string[] },
): void {
  const remedy = `The arguments are: ${names.join(', ') || 'none'}.`
  const unknown = Object.keys(given).find((key) => !names.includes(key))
  if (unknown !== undefined) {
    throw usageError(`the argument "${unknown}" is unknown`, didYouMean(unknown, names) + remedy)
  }
  const missing = required.find((key) => [given[key] ?? []].flat().length === 0)
  if (missing === undefined) return
  const code = parameters[missing]?.refusal ?? 'invalid_command'
  throw new Refusal({ code, detail: `the argument "${missing}" is required`, remedy })
}

function checkOwnArguments<Own extends Parameters>(given: Given, own: Own): Input<Own> {
  // As a positional argument, each is named `"limit"` in an error, and not `--limit`.
  const named = Object.entries(own).map(([key, parameter]) => [
    key,
    { ...parameter, position: 'argument', value: `"${key}"` },
  ])
  const values = Object.keys(own).map((key) => [key, given[key]])
  return checkInput<Own>(Object.fromEntries(values), Object.fromEntries(named))
}

function schemaOf(parameter: Parameter, isRequired: boolean): object {
  const { type, help: description, choices, whole, minimum = 0 } = parameter
  if (type === 'switch') return { type: 'boolean', description }
  if (type === 'number') return { type: whole ? 'integer' : 'number', minimum, description }
  const word = { type: 'string', enum: choices }
  if (!isRepeatable(parameter)) return { ...word, description }
  return { type: 'array', items: word, minItems: isRequired ? 1 : 0, description }
}

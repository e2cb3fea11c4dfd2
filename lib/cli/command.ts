import { asRefusal, type Refusal, usageError } from '../base/errors/refusal.ts'
import { isObject, parseJson } from '../base/json/json.ts'
import { withRememberedAnswers } from '../base/memory/answers.ts'
import { decodeText } from '../base/text/text.ts'
import { type Given, parseArguments } from './arguments.ts'
import {
  CALLER_KEY,
  type CallerDetails,
  callerInvoker,
  createContext,
  type Invoker,
  type McpClient,
  processInvoker,
} from './context.ts'
import { COMMON_PARAMETERS, type Declaration, type Parameters, type Reply } from './declaration.ts'
import { refusalReply, USAGE_STATUS } from './errors.ts'
import { refusalAnnotation } from './findings/github.ts'
import { helpText } from './help.ts'
import { checkInput } from './input.ts'
import { compileFilter, type Filter } from './jq.ts'
import { print, printOptions } from './output.ts'
import { readNamedFile } from './read.ts'
import { recoverWorktrees } from './recover-worktrees.ts'

/** The default export of every file in bin/. */
export interface Command {
  declaration: Declaration
  /** Runs as a process does: parses `argv`, prints, and sets the exit status. */
  main(argv: string[]): Promise<void>
  /** Runs for `callCommand`, in the caller's process. A refusal comes back as a reply too. */
  invoke(given: Given, caller?: Partial<Invoker>, client?: McpClient): Promise<Reply>
}

export function command<const Declared extends Parameters>(typed: Declaration<Declared>): Command {
  const declaration = typed as Declaration
  return {
    declaration,
    main: async (argv) =>
      print(await orRefusal(declaration, () => answer(declaration, argv)), printOptions(argv)),
    invoke: (given, caller = {}, client) =>
      orRefusal(declaration, () => run(declaration, given, callerInvoker(caller), client)),
  }
}

async function answer(declaration: Declaration, argv: string[]): Promise<Reply> {
  const flags = parseArguments(argv, { ...declaration.parameters, ...COMMON_PARAMETERS })
  const { help, stdin } = checkInput({ help: flags.help, stdin: flags.stdin }, COMMON_PARAMETERS)
  if (help) return { text: `${helpText(declaration)}\n` }
  const { [CALLER_KEY]: caller, ...given } = stdin
    ? { ...(await readParameters()), ...flags }
    : flags
  const { jq } = checkInput({ jq: given.jq }, COMMON_PARAMETERS)
  const filter = jq === undefined ? undefined : await compileFilter(jq)
  const invoker = processInvoker(caller as CallerDetails | undefined, filter)
  const reply = await run(declaration, given, invoker).catch((error) => {
    if (given.format === 'github') print({ message: refusalAnnotation(asRefusal(error)) })
    throw error
  })
  // The caller may go on to remove this worktree before this process has ended.
  if (caller) process.chdir('/')
  return filter && reply.output !== undefined ? filtered(reply, filter) : reply
}

async function run(
  declaration: Declaration,
  given: Given,
  invoker: Invoker,
  client?: McpClient,
): Promise<Reply> {
  const input = checkInput(given, { ...declaration.parameters, ...COMMON_PARAMETERS })
  // `sandbox --recover` is what does the recovering.
  if (!(declaration.name === 'sandbox' && given.recover)) await recoverWorktrees(input.root ?? '.')
  const context = createContext(input.root ?? '.', invoker)
  if (client && declaration.runAsTool) return declaration.runAsTool(input, context, client)
  const work = () => declaration.run(input, context)
  return declaration.remembersAnswers ? withRememberedAnswers(work) : work()
}

async function readParameters(): Promise<Given> {
  const { bytes, name } = await readNamedFile('-')
  const text = decodeText(bytes, name)
  // Git's `--stdin` takes lines, so input that is not an object gets its own message.
  const value = /^\s*\{/.test(text) && parseJson(text, name, 'invalid_command').value
  if (!isObject(value)) {
    const remedy =
      'Key it by the names of the flags. For other input, give - as the FILE of a flag.'
    throw usageError('--stdin takes one JSON object', remedy)
  }
  const members = Object.entries(value).map(([key, member]) => [key.replaceAll('_', '-'), member])
  return Object.fromEntries(members)
}

function filtered(reply: Reply, filter: Filter): Reply {
  try {
    return { ...reply, text: filter(reply.output) }
  } catch (error) {
    // The command has acted by now, so its result is printed whole rather than lost.
    const message = [reply.message, asRefusal(error).message].filter(Boolean).join('\n')
    return { output: reply.output, message, exitCode: reply.exitCode || USAGE_STATUS }
  }
}

async function orRefusal(declaration: Declaration, attempt: () => Promise<Reply>): Promise<Reply> {
  const usual = (refusal: Refusal) => refusalReply(refusal, `concorde ${declaration.name}`)
  const reply = await attempt().catch((error) => (declaration.refuse ?? usual)(asRefusal(error)))
  if (!reply.exitCode) return reply
  // An error may quote what Git, a hook or another program printed.
  const { redactWithoutSearch } = await import('../base/secrets/known.ts')
  return redactWithoutSearch(reply)
}

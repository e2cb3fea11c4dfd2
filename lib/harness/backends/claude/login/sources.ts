/** The commands and files that a login comes from. */
import { homedir } from 'node:os'
import { asRefusal, Refusal } from '../../../../base/errors/refusal.ts'
import { readStoredFile } from '../../../../base/files/stored.ts'
import type { Environment } from '../../../../base/process/environment.ts'
import { runProgram } from '../../../../base/process/run.ts'
import { findProgram } from '../../../../base/process/search-path.ts'
import { decodeText } from '../../../../base/text/text.ts'
import { runKeyCommand } from '../../common/key-command.ts'
import type { CommandName, Routing } from '../routing/routing.ts'
import { resolveUserPath } from '../routing/sources.ts'

export interface Credentials {
  env: Environment
  /** Files that the agent needs, each under the variable that is to name it. */
  files?: Record<string, string>
  /** The login servers that the agent itself asks. */
  hosts?: string[]
  /** What the user can do if the provider rejects them. */
  remedy: string
}

/** What the command of that setting prints, if there is one. */
export async function runHelper({ commands, env }: Routing, name: CommandName) {
  const command = commands[name]
  return command && (await runKeyCommand(command, `Claude Code's ${name}`, env))
}

/** Asks a cloud's own program for a token, as it knows every way to log in there. */
export async function askCloudProgram(argv: string[], env: Environment, remedy: string) {
  const [name = '', ...args] = argv
  const program = findProgram(name)
  if (!program) {
    const detail = `a worker needs the program ${name} to get your cloud login, and it is not installed`
    throw loginMissing(detail, `Install it. ${remedy}`)
  }
  const options = { cwd: homedir(), env, timeoutSeconds: 60 }
  const { status, stdout, stderr, failure } = await runProgram([program, ...args], options)
  if (status === 0 && stdout.trim()) return stdout.trim()
  // Without other words, `failure` would quote the output, which may hold the token.
  const reason = (stdout && !stderr.trim()) || !failure ? 'it printed no login' : failure
  // These programs may print a page of help around the error.
  const [line = reason] = /^.*\berror\b.*: .+/im.exec(reason) ?? []
  throw loginMissing(`${argv.join(' ')} failed: ${line}`, remedy)
}

export function readUserFile(path: string): string | undefined {
  const file = resolveUserPath(path)
  try {
    const bytes = readStoredFile(file, 'login_missing')
    return bytes && decodeText(bytes, file)
  } catch (error) {
    throw loginMissing(asRefusal(error).fields.detail, 'Correct the file.', { path: file })
  }
}

/** The text of the file that a variable names. */
export function readNamedFile({ env, locate }: Routing, name: string): string {
  const path = env[name] ?? ''
  const text = readUserFile(path)
  if (text !== undefined) return text
  // The value may be the key itself, pasted by mistake.
  const detail = `${name} names no file`
  throw loginMissing(detail, 'Give it the absolute path of the file.', locate(name))
}

export function loginMissing(detail: string, remedy: string, location?: { path: string }): Refusal {
  return new Refusal({ code: 'login_missing', reason: 'environment', detail, remedy, location })
}

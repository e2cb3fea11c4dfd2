/**
 * The `concorde` command inside a task session. Claude Code runs it outside the shell's sandbox, so
 * it checks each call before running it. A hook could not do that, because a hook sees the command
 * line before the shell expands it.
 */

import { accessSync, constants } from 'node:fs'
import { asRefusal } from '../../../base/errors/refusal.ts'
import {
  commandNamed,
  commandTable,
  executableName,
} from '../../../base/installation/installation.ts'
import { findProgram } from '../../../base/process/search-path.ts'
import { CONFINEMENT_VARIABLE } from '../../../base/programs/confinement.ts'
import { SESSION_ALLOW_VARIABLE } from '../../../cli/allow.ts'
import { parseArguments } from '../../../cli/arguments.ts'
import { COMMON_PARAMETERS } from '../../../cli/declaration.ts'
import { dispatch } from '../../../cli/dispatch.ts'
import { refusalReply } from '../../../cli/errors.ts'
import { isAvailable, loadCommand } from '../../../cli/load.ts'
import { print } from '../../../cli/output.ts'
import { outsideTask, requireCallWithinTask } from './allowed-calls.ts'
import { readPolicy } from './policy.ts'

const SANDBOXED_HINT =
  'concorde ran inside the sandbox, where it can only read. To let it write, give it a shell call of its own, with no pipe, redirection, cd, variable setting, $(…) or backtick.'

const [policyFile, ...words] = process.argv.slice(2)
const policy = readPolicy(policyFile)
main().catch((error) => print(refusalReply(asRefusal(error), 'concorde')))

async function main(): Promise<void> {
  const sandboxed = isSandboxed()
  if (!sandboxed) requireAllowedCall()
  // Under `copy`, `concorde sandbox` would run any program outside the session's sandbox.
  delete process.env[CONFINEMENT_VARIABLE]
  process.env[SESSION_ALLOW_VARIABLE] = JSON.stringify(policy.allow ?? [])
  if (/^(?:run|run-worker|sandbox)$/.test(words[0] ?? '')) restoreUsersIgnoreFile()
  restoreUsersHooks()
  await dispatch(words)
  if (sandboxed && process.exitCode) process.stderr.write(`${SANDBOXED_HINT}\n`)
}

function isSandboxed(): boolean {
  try {
    accessSync(policy.binFolder, constants.W_OK)
    return false
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EROFS'
  }
}

/** An unknown command is left to the dispatcher, which lists the commands or refuses. */
function requireAllowedCall(): void {
  const [first = '', second = ''] = words
  if (first.startsWith('--root'))
    throw outsideTask('a task session cannot put --root before the command', 'Leave it out.')
  const entry = commandNamed(commandTable().commands, words)
  if (!entry) {
    const external = [`${first} ${second}`, first].map(executableName).find(findProgram)
    if (external)
      throw outsideTask(
        `${external} is not part of Concorde`,
        `Run it in the sandbox, as: ${external}`,
      )
  } else if (isAvailable(entry, undefined)) {
    const { parameters } = loadCommand(entry.name).declaration
    const rest = words.slice(entry.name.split(' ').length)
    const given = parseArguments(rest, { ...parameters, ...COMMON_PARAMETERS })
    if (given.help !== 'true') requireCallWithinTask(policy, entry.name, given)
  }
}

/**
 * The session's ignore file hides sandbox placeholders such as `.mcp.json`. A worker's ignored
 * files are dropped, so with that file a real `.mcp.json` from a worker would be lost.
 */
function restoreUsersIgnoreFile(): void {
  for (const [name, value] of Object.entries(process.env)) {
    if (value === policy.ignoreFile) process.env[name] = policy.usersIgnoreFile
  }
}

/** The session's Git gets stand-ins for the hooks. Concorde must find the real ones, to make its own. */
function restoreUsersHooks(): void {
  for (const [name, key] of Object.entries(process.env)) {
    const value = process.env[name.replace(/^GIT_CONFIG_KEY_/, 'GIT_CONFIG_VALUE_')]
    const isOurs = key === 'core.hooksPath' && value === (policy.hooksFolder ?? '/dev/null')
    // The settings are numbered without gaps, so this one gets a name that Git ignores.
    if (isOurs) process.env[name] = 'concorde.sessionHooks'
  }
}

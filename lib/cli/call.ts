/** How one command runs another. The flags and the result are typed from the callee's declaration. */

import { closeSync, openSync } from 'node:fs'
import type { Commands } from '#commands'
import type { ErrorRecord } from '#schemas/envelope'
import { isDebugging } from '../base/errors/debug.ts'
import { fromErrorRecord } from '../base/errors/error-record.ts'
import { type Link, passedOn, Refusal } from '../base/errors/refusal.ts'
import { bundlePath, installedFile } from '../base/installation/installation.ts'
import { isObject, jsonOrUndefined } from '../base/json/json.ts'
import type { OpenLock } from '../base/locks/lock.ts'
import type { Part } from '../base/parts.ts'
import { cancelled } from '../base/process/cancellation.ts'
import {
  type ProgramResult,
  runProgram,
  type StartedProgram,
  startProgram,
} from '../base/process/run.ts'
import { findNode } from '../base/process/search-path.ts'
import type { Project } from '../base/project/project.ts'
import type { Given } from './arguments.ts'
import { CALLER_KEY, type CallerDetails, type McpClient } from './context.ts'
import { loadCommand, missingPart } from './load.ts'

export type CommandName = keyof Commands
export type FlagsOf<Name extends CommandName> = Commands[Name]['flags']

/** Without this, TypeScript would let a misspelt flag through wherever `Flags` is inferred. */
export type KnownFlags<Name extends CommandName, Flags> = Flags &
  Record<Exclude<keyof Flags, keyof FlagsOf<Name>>, never>

/** What the command prints. A switch such as `--dry-run` can select another kind of result. */
export type ResultOf<Name extends CommandName, Flags = FlagsOf<Name>> = Select<
  Commands[Name]['result'],
  Commands[Name]['resultWith'],
  Flags
>

type Select<Usual, With, Flags> = [SwitchesOn<With, Flags>] extends [never]
  ? Exclude<Usual, With[keyof With]>
  : With[SwitchesOn<With, Flags>]

type SwitchesOn<With, Flags> = {
  [Switch in keyof With]: Flags extends Record<Switch, true> ? Switch : never
}[keyof With]

/** Where the callee works, and what it takes over from the caller's context. A `Project` is one. */
export interface Caller {
  root: string
  /** For a callee in this process: the project to work on, in place of the one around `root`. */
  actsOn?: Project
  /** Cancels the callee. Give it to any command that waits, runs a program or takes long. */
  signal?: AbortSignal
  /** Locks that the caller holds, which the callee may take without waiting. */
  locks?: OpenLock[]
  /** The parts to treat as installed; by default those that the project's receipt names. */
  parts?: Part[]
  /** Receives what the callee would have printed on stderr. */
  onMessage?(message: string): void
  /** Given by an MCP server, so that the callee's `runAsTool` runs if it has one. */
  client?: McpClient
}

/** How a callee's process is started. Its standard output is collected, and it gets Node's message channel. */
export interface ChildOptions {
  cwd: string
  input: string
  stdio: ['pipe', 'pipe', 'pipe' | 'inherit']
  /** When this aborts, the child gets SIGTERM. */
  stop?: AbortSignal
}

export type RunChild = (argv: string[], options: ChildOptions) => Promise<ProgramResult>

/** Once such a callee has printed its result, it only waits for its temporary files to go. */
const IN_OWN_SESSION = { ipc: true, detached: true, answersInOneLine: true }

/** A callee's refusal. `link` is the error as that command printed it. */
export class CalleeRefusal extends Refusal {
  readonly link: Link

  constructor(link: Link) {
    super(passedOn(link, link.detail).fields)
    this.link = link
  }
}

/**
 * Runs a command and gives what it printed, or throws its refusal. It runs in this process, which
 * spares a start of Node. With `ownProcess` it runs in a child, in `root`, and stops in good order
 * even if this process is killed.
 *
 * The source of the command `task open` is bin/concorde-task-open.ts, and so on.
 */
export async function callCommand<Name extends CommandName, const Flags extends FlagsOf<Name>>(
  caller: Caller,
  name: Name,
  flags: KnownFlags<Name, Flags>,
  { ownProcess = false, runChild = runWithChannel } = {},
): Promise<ResultOf<Name, Flags>> {
  const { root, actsOn, signal, locks, parts, onMessage, client } = caller
  const missing = missingPart(parts ?? root, name)
  if (missing) throw missing
  const { output, message } = ownProcess
    ? await runInChild(caller, name, flags, runChild)
    : await loadCommand(name).invoke({ ...flags, root }, { signal, locks, actsOn }, client)
  if (message) onMessage?.(message)
  const refusal = refusalIn(output)
  if (refusal) throw refusal
  return output as ResultOf<Name, Flags>
}

export interface Background {
  /** Where it runs; by default the current folder. */
  cwd?: string
  /** The files to which its output is appended. */
  stdout: string
  stderr: string
  /** It inherits these, so they are never free in between, and are freed when it ends. */
  locks?: OpenLock[]
}

/** Starts a command that outlives this process. `child` emits `message` once it has called `context.reportStarted`. */
export async function startCommand<Name extends CommandName, const Flags extends FlagsOf<Name>>(
  name: Name,
  flags: KnownFlags<Name, Flags>,
  { cwd, stdout, stderr, locks = [] }: Background,
): Promise<StartedProgram> {
  const files = [stdout, stderr].map((file) => openSync(file, 'a'))
  try {
    const stdio = ['pipe' as const, ...files, ...locks.map(({ descriptor }) => descriptor)]
    const inherited = locks.map(({ file }, index) => ({ file, descriptor: 3 + index }))
    const input = buildInput(flags, { locks: inherited })
    return await startProgram(buildArgv(name), { cwd, stdio, input, ipc: true, detached: true })
  } finally {
    for (const descriptor of files) closeSync(descriptor)
  }
}

/** The refusal, if a command printed one in place of a result. A result may have an `error` field too. */
export function refusalIn(output: unknown): Refusal | undefined {
  if (!isObject(output) || !output.error) return undefined
  if ('tool' in output) return fromErrorRecord(output.error as ErrorRecord)
  return Object.keys(output).length === 1 ? new CalleeRefusal(output.error as Link) : undefined
}

async function runInChild({ root, signal }: Caller, name: string, flags: Given, run: RunChild) {
  if (signal?.aborted) throw cancelled(signal)
  const ended = await run(buildArgv(name), {
    cwd: root,
    input: buildInput(flags, { stopsWithCaller: true }),
    stdio: chooseStreams(),
    stop: signal,
  })
  const { stdout, stderr, failure = 'it printed no JSON' } = ended
  const output = jsonOrUndefined(stdout)
  if (signal?.aborted && (output === undefined || refusalIn(output))) throw cancelled(signal)
  if (output !== undefined) return { output, message: stderr }
  throw new Refusal({
    code: 'host_error',
    reason: 'environment',
    detail: `concorde ${name} ended without a result: ${failure}`,
    remedy: 'Check that the machine has free memory and disk space, then run the command again.',
  })
}

/** A `runChild` whose child also stops in good order if this whole process group is killed. It has no terminal. */
export function runInOwnSession(argv: string[], options: ChildOptions): Promise<ProgramResult> {
  return runProgram(argv, { ...options, ...IN_OWN_SESSION })
}

/**
 * Like `runInOwnSession`, but the process for the first call of `name` in `root` is started now. Node
 * then loads on another core, while the caller works out the flags.
 */
export async function startAhead(
  { root, signal }: Caller,
  name: CommandName,
): Promise<Disposable & { runChild: RunChild }> {
  const options = { cwd: root, stdio: chooseStreams(), stop: signal, ...IN_OWN_SESSION }
  const waiting = [await startProgram(buildArgv(name), options)]
  return {
    runChild(argv, given) {
      const started = waiting.pop()
      if (!started?.child.connected) return runInOwnSession(argv, given)
      started.child.stdin?.on('error', () => {}).end(given.input)
      return started.result
    },
    [Symbol.dispose]: () => void waiting.pop()?.child.kill('SIGKILL'),
  }
}

function chooseStreams(): ChildOptions['stdio'] {
  return ['pipe', 'pipe', isDebugging() ? 'inherit' : 'pipe']
}

function runWithChannel(argv: string[], options: ChildOptions): Promise<ProgramResult> {
  return runProgram(argv, { ...options, ipc: true })
}

function buildArgv(name: string): string[] {
  return [findNode(), installedFile(bundlePath(name)), '--stdin']
}

function buildInput(flags: Given, details: CallerDetails): string {
  return JSON.stringify({ ...flags, [CALLER_KEY]: details })
}

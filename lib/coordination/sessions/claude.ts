/** Claude Code's commands for background sessions. */
import { homedir } from 'node:os'
import { stripVTControlCharacters } from 'node:util'
import { Refusal } from '../../base/errors/refusal.ts'
import { isObject, jsonOrUndefined } from '../../base/json/json.ts'
import { type ProgramResult, runProgram } from '../../base/process/run.ts'
import { findProgram } from '../../base/process/search-path.ts'

/** One entry of `claude agents`. */
export interface ListedSession {
  /** The id that `claude stop` and `claude rm` take. */
  id: string
  /** The conversation's id, which is also the name of its transcript file. */
  sessionId: string
  name?: string
  cwd: string
  startedAt: number
  state: string
  pid?: number
}

const LONGEST_CALL_SECONDS = 40

/** Runs `claude` with `configFolder` as its CLAUDE_CONFIG_DIR. Null means Claude Code's default. */
export class Claude {
  readonly configFolder: string | null

  constructor(configFolder = process.env.CLAUDE_CONFIG_DIR || null) {
    this.configFolder = configFolder
  }

  get transcriptsFolder(): string {
    return `${this.configFolder ?? `${homedir()}/.claude`}/projects`
  }

  /** Without a login, a session would start and then wait unseen for someone to log in. */
  async requireLogin(): Promise<void> {
    const status = jsonOrUndefined((await this.#run(['auth', 'status'])).stdout)
    if (!isObject(status) || status.loggedIn !== false) return
    throw sessionFailed('Claude Code is not logged in', 'Log in with: claude auth login')
  }

  /** Runs `claude --bg …` in `worktree`, and returns the new session's id. */
  async start(args: string[], worktree: string, remedy: string): Promise<string> {
    const output = await this.#runOrRefuse(args, remedy, worktree)
    const id = /^backgrounded\W+([0-9a-f]{8,})\b/m.exec(output)?.[1]
    if (id) return id
    throw sessionFailed(
      `claude --bg printed no session id: ${output}`,
      'Look for it with: claude agents',
    )
  }

  /** Includes stopped sessions. */
  async list(): Promise<ListedSession[]> {
    const remedy = 'Check that this works: claude agents --json --all'
    const output = await this.#runOrRefuse(['agents', '--json', '--all'], remedy)
    const sessions = jsonOrUndefined(output)
    if (Array.isArray(sessions)) return sessions.filter((session) => session.id)
    throw sessionFailed(`claude agents printed no list: ${output}`, remedy)
  }

  async stop(id: string): Promise<void> {
    await this.#runOrRefuse(['stop', id], `Stop it with: claude stop ${id}`)
  }

  async remove(id: string): Promise<void> {
    await this.#runOrRefuse(['rm', id], `Remove it with: claude rm ${id}`)
  }

  async #runOrRefuse(args: string[], remedy: string, cwd?: string): Promise<string> {
    const { stdout, failure } = await this.#run(args, cwd)
    if (failure) throw sessionFailed(`claude ${args[0]} failed: ${failure}`, remedy)
    return stripVTControlCharacters(stdout).trim()
  }

  #run(args: string[], cwd?: string): Promise<ProgramResult> {
    return runProgram([requireClaude(), ...args], {
      cwd,
      env: { ...process.env, CLAUDE_CONFIG_DIR: this.configFolder ?? undefined },
      timeoutSeconds: LONGEST_CALL_SECONDS,
    })
  }
}

/**
 * An idle session counts as alive while it has a process, because a message would make it work
 * again.
 */
export function isAlive({ pid, state }: ListedSession): boolean {
  return pid !== undefined || state === 'working' || state === 'blocked'
}

export function sessionFailed(detail: string, remedy: string): Refusal {
  return new Refusal({ code: 'session_failed', reason: 'environment', detail, remedy })
}

function requireClaude(): string {
  const program = findProgram('claude')
  if (program) return program
  throw sessionFailed(
    'claude (Claude Code) is not on PATH',
    'Install it with: npm install -g @anthropic-ai/claude-code, and log in with: claude auth login',
  )
}

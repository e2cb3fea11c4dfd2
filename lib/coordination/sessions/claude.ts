/** Claude Code's commands for background sessions. */
import { spawnSync } from 'node:child_process'
import { homedir } from 'node:os'
import { stripVTControlCharacters } from 'node:util'
import { Refusal } from '../../base/errors/refusal.ts'
import { isObject, jsonOrUndefined } from '../../base/json/json.ts'
import { findProgram } from '../../base/process/search-path.ts'

/** One entry of `claude agents`. */
export interface ListedSession {
  /** What `claude stop` and `claude rm` take. */
  id: string
  /** Names the transcript. */
  sessionId: string
  name?: string
  cwd: string
  startedAt: number
  state: string
  pid?: number
}

const LONGEST_CALL_SECONDS = 40

/** The Claude Code whose sessions lie in `configFolder`, or in its default place for null. */
export class Claude {
  readonly configFolder: string | null

  constructor(configFolder = process.env.CLAUDE_CONFIG_DIR || null) {
    this.configFolder = configFolder
  }

  get transcriptsFolder(): string {
    return `${this.configFolder ?? `${homedir()}/.claude`}/projects`
  }

  /** Without a login a session does start, and then waits for somebody to log in. */
  requireLogin(): void {
    const status = jsonOrUndefined(this.#spawn(['auth', 'status']).stdout)
    if (!isObject(status) || status.loggedIn !== false) return
    throw sessionFailed('Claude Code is not logged in', 'Log in with: claude auth login')
  }

  /** Runs `claude --bg …` in `worktree`, and gives the id of the session. */
  start(args: string[], worktree: string, remedy: string): string {
    const output = this.#run(args, remedy, worktree)
    const id = /^backgrounded\W+([0-9a-f]{8,})\b/m.exec(output)?.[1]
    if (id) return id
    throw sessionFailed(
      `claude --bg named no session: ${output}`,
      'Look for it with: claude agents',
    )
  }

  /** Stopped sessions too. */
  list(): ListedSession[] {
    const remedy = 'Check that this works: claude agents --json --all'
    const output = this.#run(['agents', '--json', '--all'], remedy)
    const sessions = jsonOrUndefined(output)
    if (Array.isArray(sessions)) return sessions.filter((session) => session.id)
    throw sessionFailed(`claude agents printed no list: ${output}`, remedy)
  }

  stop(id: string): void {
    this.#run(['stop', id], `Stop it with: claude stop ${id}`)
  }

  remove(id: string): void {
    this.#run(['rm', id], `Remove it with: claude rm ${id}`)
  }

  #run(args: string[], remedy: string, cwd?: string): string {
    const { status, signal, error, stdout, stderr } = this.#spawn(args, cwd)
    if (status === 0) return stripVTControlCharacters(stdout).trim()
    const output = stripVTControlCharacters(stderr || stdout || '').trim()
    const reason = error?.message ?? (output || `it ended with ${signal ?? status}`)
    throw sessionFailed(`claude ${args[0]} failed: ${reason}`, remedy)
  }

  #spawn(args: string[], cwd?: string) {
    return spawnSync(requireClaude(), args, {
      cwd,
      env: { ...process.env, CLAUDE_CONFIG_DIR: this.configFolder ?? undefined },
      stdio: ['ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
      timeout: LONGEST_CALL_SECONDS * 1000,
      killSignal: 'SIGKILL',
    })
  }
}

/** A session that has finished its turn keeps its process, and a message would set it going again. */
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
    'claude, the program of Claude Code, is not on PATH',
    'Install it with: npm install -g @anthropic-ai/claude-code, and log in with: claude auth login',
  )
}

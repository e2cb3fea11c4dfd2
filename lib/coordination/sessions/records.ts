/** Records a task's sessions as trace nodes, and keeps them in step with Claude Code's own list. */
import { join } from 'node:path'
import { Trace } from '../../kernel/records/trace.ts'
import type { Task } from '../tasks/record.ts'
import { readSessionTraces } from '../tasks/show.ts'
import { Claude, type ListedSession } from './claude.ts'

export interface Session {
  id: string
  trace: Trace
  /** Uses the CLAUDE_CONFIG_DIR that the session was started with, which may differ from ours. */
  claude: Claude
}

interface SessionStart {
  main?: string | null
  model?: string
  startedAt: Date
}

export function sessionName({ record }: Task): string {
  return `task-${record.id}`
}

export function readSessions(task: Task): Session[] {
  return readSessionTraces(task).map(sessionFromTrace)
}

export function recordSession(
  task: Task,
  id: string,
  { main, model, startedAt }: SessionStart,
): Session {
  const config_folder = new Claude().configFolder
  const trace = Trace.start(join(task.folder, 'sessions', id), {
    id,
    kind: 'session',
    startedAt,
    metadata: { task: task.record.id, backend: 'claude', model },
    data: { name: sessionName(task), main, model: model ?? null, reported_id: null, config_folder },
  })
  return sessionFromTrace(trace)
}

/**
 * Records sessions that Claude Code lists for this task but that have no trace node: those of a
 * killed `task session`, and those that a user started with the command from --dry-run.
 */
export async function recordUnknownSessions(task: Task): Promise<void> {
  const { worktree, created_at, main } = task.record
  const known = readSessions(task).map(({ id }) => id)
  for (const { id, name, cwd, startedAt } of await new Claude().list()) {
    const isOurs = name === sessionName(task) && cwd === worktree
    // An earlier task of this name may have left its session in the list.
    if (isOurs && startedAt >= Date.parse(created_at) && !known.includes(id)) {
      recordSession(task, id, { main, startedAt: new Date(startedAt) })
    }
  }
}

/**
 * Saves the session's current conversation id, and returns its entry in Claude Code's list, if it
 * still has one.
 */
export async function refreshSession({
  id,
  trace,
  claude,
}: Session): Promise<ListedSession | undefined> {
  const listed = (await claude.list()).find((each) => each.id === id)
  if (listed && listed.sessionId !== trace.data.reported_id) {
    trace.note({ reported_id: listed.sessionId })
  }
  return listed
}

function sessionFromTrace(trace: Trace): Session {
  const { config_folder: folder } = trace.data
  return {
    id: trace.node.id,
    trace,
    claude: new Claude(typeof folder === 'string' ? folder : null),
  }
}

/** A task's sessions: their trace nodes, and what Claude Code lists of them. */
import { join } from 'node:path'
import { Trace } from '../../kernel/records/trace.ts'
import type { Task } from '../tasks/record.ts'
import { readSessionTraces } from '../tasks/show.ts'
import { Claude, type ListedSession } from './claude.ts'

export interface Session {
  id: string
  trace: Trace
  /** The one that started it: another shell may have another CLAUDE_CONFIG_DIR. */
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

/** Records those that a killed `task session` started, or a user with the command of a dry run. */
export function recordUnknownSessions(task: Task): void {
  const { worktree, created_at, main } = task.record
  const known = readSessions(task).map(({ id }) => id)
  for (const { id, name, cwd, startedAt } of new Claude().list()) {
    const isOurs = name === sessionName(task) && cwd === worktree
    // An earlier task of this name may have left its session in the list.
    if (isOurs && startedAt >= Date.parse(created_at) && !known.includes(id)) {
      recordSession(task, id, { main, startedAt: new Date(startedAt) })
    }
  }
}

/** The session as Claude Code lists it now; undefined once it has been removed. */
export function refreshSession({ id, trace, claude }: Session): ListedSession | undefined {
  const listed = claude.list().find((each) => each.id === id)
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

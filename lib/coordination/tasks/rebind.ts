import { Refusal } from '../../base/errors/refusal.ts'
import { saveTask, type Task } from './record.ts'

/** Records the calling session as the task's main agent. Earlier names stay in `mains`. */
export function bindMain(task: Task, at: string, main: string): void {
  requireSessionName(main)
  const { record } = task
  const session = process.env.CLAUDE_CODE_SESSION_ID || null
  if (record.main === main && (session === null || session === record.main_session)) return
  const mains = [...record.mains, { main, at, session }]
  saveTask(task, { schema_version: 6, main, main_session: session, mains })
}

export function requireSessionName(name: string): void {
  if (!/\p{Cc}/u.test(name)) return
  throw new Refusal({
    code: 'invalid_input',
    detail: `a session's name must be one line of text, but got ${JSON.stringify(name)}`,
    remedy: 'Give the name that ListAgents shows for this session.',
  })
}

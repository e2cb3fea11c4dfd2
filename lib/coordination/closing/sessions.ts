/** The end of a task is the end of its sessions. */
import { existsSync } from 'node:fs'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { findProgram } from '../../base/process/search-path.ts'
import { isAlive } from '../sessions/claude.ts'
import { adoptStrays, lookUp, recordedSessions, type Session } from '../sessions/roster.ts'
import { runtimeFolder } from '../sessions/runtime.ts'
import { keepTranscripts } from '../sessions/transcripts.ts'
import type { Task } from '../tasks/record.ts'
import type { Closure } from './ending.ts'
import { requireDisposable } from './worktree.ts'

/** A close may come in the middle of a session's work, and is about to take its worktree away. */
export async function stopSessions({ task, ending, warnings }: Closure): Promise<void> {
  if (ending.by !== 'close' || task.record.closed || !mayHaveSessions(task)) return
  // A close that is going to be refused leaves the session at its work.
  await requireDisposable(task.record.worktree, ending.force)
  try {
    adoptStrays(task)
    for (const session of recordedSessions(task)) {
      const listed = lookUp(session)
      if (listed && isAlive(listed)) session.claude.stop(session.id)
    }
  } catch (error) {
    const cause = asRefusal(error)
    const detail = `session of ${task.record.id} could not be stopped: ${cause.locatedDetail}`
    if (ending.force) return void warnings.push(`A ${detail}. ${cause.fields.remedy}`)
    throw new Refusal({
      code: 'session_stop_failed',
      reason: 'environment',
      detail: `a ${detail}`,
      remedy: 'Put right what the cause names and close the task again, or add --force.',
      causes: [cause],
    })
  }
}

/** Done before the task's folder moves, so that repeating a killed end finishes this too. */
export function retireSessions({ task, warnings }: Closure): void {
  if (!mayHaveSessions(task)) return
  try {
    adoptStrays(task)
  } catch (error) {
    // For a session that is on record, the same failure is told below with its id.
    if (recordedSessions(task).length === 0) throw error
  }
  for (const session of recordedSessions(task)) {
    const warning = retire(session)
    if (warning) warnings.push(warning)
  }
}

/** A task that was worked by hand ends without Claude Code. */
function mayHaveSessions(task: Task): boolean {
  const wasPrepared = existsSync(runtimeFolder(task)) && findProgram('claude') !== undefined
  return wasPrepared || existsSync(`${task.folder}/sessions`)
}

function retire(session: Session): string | undefined {
  const { id, claude, trace } = session
  let isListed = true
  // First, since Claude Code also tells which conversation the session has come to.
  const unasked = faultOf(() => {
    isListed = lookUp(session) !== undefined
  })
  const keep = () => trace.end({ status: 'ok', outcome: 'ended', ...keepTranscripts(session) })
  const unkept = faultOf(keep)
  if (unkept) {
    trace.end({ status: 'unknown', outcome: 'transcript_not_kept' })
    const fate = `It stays in Claude's list, so that nothing is lost. Remove it with: claude rm ${id}`
    return `The transcript of the task session ${id} could not be kept: ${unkept}. ${isListed ? fate : 'The session itself is gone.'}`
  }
  if (!isListed) return undefined
  const unremoved = unasked ?? faultOf(() => claude.remove(id))
  if (unremoved) {
    return `The task session ${id} could not be removed: ${unremoved}. Remove it with: claude rm ${id}`
  }
  // As it ends, a session writes its last words and its cost.
  keep()
  return undefined
}

function faultOf(attempt: () => void): string | undefined {
  try {
    attempt()
    return undefined
  } catch (error) {
    return asRefusal(error).locatedDetail
  }
}

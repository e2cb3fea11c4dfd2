/** The end of a task is the end of its sessions. */
import { existsSync } from 'node:fs'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { findProgram } from '../../base/process/search-path.ts'
import { isAlive } from '../sessions/claude.ts'
import {
  readSessions,
  recordUnknownSessions,
  refreshSession,
  type Session,
} from '../sessions/records.ts'
import { runtimeFolder } from '../sessions/runtime-files.ts'
import { copyTranscripts } from '../sessions/transcripts.ts'
import type { Task } from '../tasks/record.ts'
import type { ClosingContext } from './context.ts'
import { requireRemovableWorktree } from './remove-worktree.ts'

/** A close may come in the middle of a session's work, and is about to take its worktree away. */
export async function stopSessions({ task, plan, warnings }: ClosingContext): Promise<void> {
  if (plan.by !== 'close' || task.record.closed || !mayHaveSessions(task)) return
  // A close that is going to be refused leaves the session at its work.
  await requireRemovableWorktree(task.record.worktree, plan.force)
  try {
    recordUnknownSessions(task)
    for (const session of readSessions(task)) {
      const listed = refreshSession(session)
      if (listed && isAlive(listed)) session.claude.stop(session.id)
    }
  } catch (error) {
    const cause = asRefusal(error)
    const detail = `session of ${task.record.id} could not be stopped: ${cause.locatedDetail}`
    if (plan.force) return void warnings.push(`A ${detail}. ${cause.fields.remedy}`)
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
export function archiveSessions({ task, warnings }: ClosingContext): void {
  if (!mayHaveSessions(task)) return
  try {
    recordUnknownSessions(task)
  } catch (error) {
    // For a session that is on record, the same failure is told below with its id.
    if (readSessions(task).length === 0) throw error
  }
  for (const session of readSessions(task)) {
    const warning = archiveSession(session)
    if (warning) warnings.push(warning)
  }
}

/** A task that was worked by hand ends without Claude Code. */
function mayHaveSessions(task: Task): boolean {
  const wasPrepared = existsSync(runtimeFolder(task)) && findProgram('claude') !== undefined
  return wasPrepared || existsSync(`${task.folder}/sessions`)
}

function archiveSession(session: Session): string | undefined {
  const { id, claude, trace } = session
  let isListed = true
  // First, since Claude Code also tells which conversation the session has come to.
  const listFailure = catchFailure(() => {
    isListed = refreshSession(session) !== undefined
  })
  const saveTranscripts = () =>
    trace.end({ status: 'ok', outcome: 'ended', ...copyTranscripts(session) })
  const copyFailure = catchFailure(saveTranscripts)
  if (copyFailure) {
    trace.end({ status: 'unknown', outcome: 'transcript_not_kept' })
    const advice = `It stays in Claude's list, so that nothing is lost. Remove it with: claude rm ${id}`
    return `The transcript of the task session ${id} could not be kept: ${copyFailure}. ${isListed ? advice : 'The session itself is gone.'}`
  }
  if (!isListed) return undefined
  const removeFailure = listFailure ?? catchFailure(() => claude.remove(id))
  if (removeFailure) {
    return `The task session ${id} could not be removed: ${removeFailure}. Remove it with: claude rm ${id}`
  }
  // As it ends, a session writes its last words and its cost.
  saveTranscripts()
  return undefined
}

function catchFailure(attempt: () => void): string | undefined {
  try {
    attempt()
    return undefined
  } catch (error) {
    return asRefusal(error).locatedDetail
  }
}

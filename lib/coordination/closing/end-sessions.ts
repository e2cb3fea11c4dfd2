/** Stops and archives a task's Claude Code sessions when the task ends. */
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

/**
 * `task close` is about to remove the worktree, in which a session may still be working. A merge skips
 * this: its task is delivered, and a session that fails to stop must not block a finished merge.
 */
export async function stopSessions({ task, plan, warnings }: ClosingContext): Promise<void> {
  if (plan.by !== 'close' || task.record.closed || !mayHaveSessions(task)) return
  // Check this first, so that a refused close does not stop the session.
  await requireRemovableWorktree(task.record.worktree, plan.force)
  try {
    await recordUnknownSessions(task)
    for (const session of readSessions(task)) {
      const listed = await refreshSession(session)
      if (listed && isAlive(listed)) await session.claude.stop(session.id)
    }
  } catch (error) {
    const cause = asRefusal(error)
    const detail = `session of ${task.record.id} could not be stopped: ${cause.locatedDetail}`
    if (plan.force) return void warnings.push(`A ${detail}. ${cause.fields.remedy}`)
    throw new Refusal({
      code: 'session_stop_failed',
      reason: 'environment',
      detail: `a ${detail}`,
      remedy: `Fix that and run concorde task close ${task.record.id} again, or add --force.`,
      causes: [cause],
    })
  }
}

/**
 * Copies each session's transcripts and removes it from Claude Code's list. This runs before the
 * task moves to the history, so that repeating an interrupted close repeats it too.
 */
export async function archiveSessions({ task, warnings }: ClosingContext): Promise<void> {
  if (!mayHaveSessions(task)) return
  try {
    await recordUnknownSessions(task)
  } catch (error) {
    // A recorded session meets the same failure below, where the warning can name it.
    if (readSessions(task).length === 0) throw error
  }
  for (const session of readSessions(task)) {
    const warning = await archiveSession(session)
    if (warning) warnings.push(warning)
  }
}

/** Avoids calling `claude` for a task that never had a session, since it may not be installed. */
function mayHaveSessions(task: Task): boolean {
  const wasPrepared = existsSync(runtimeFolder(task)) && findProgram('claude') !== undefined
  return wasPrepared || existsSync(`${task.folder}/sessions`)
}

/** Returns a warning if a step fails. */
async function archiveSession(session: Session): Promise<string | undefined> {
  const { id, claude, trace } = session
  let isListed = true
  // Refresh first, because the session's current conversation id is needed to find its transcript.
  const listFailure = await catchFailure(async () => {
    isListed = (await refreshSession(session)) !== undefined
  })
  const saveTranscripts = () =>
    trace.end({ status: 'ok', outcome: 'ended', ...copyTranscripts(session) })
  const copyFailure = await catchFailure(saveTranscripts)
  if (copyFailure) {
    trace.end({ status: 'unknown', outcome: 'transcript_not_kept' })
    const advice = `It stays in Claude's list, so that nothing is lost. Remove it with: claude rm ${id}`
    return `The transcript of the task session ${id} could not be copied: ${copyFailure}. ${isListed ? advice : 'The session itself is gone.'}`
  }
  if (!isListed) return undefined
  const removeFailure = listFailure ?? (await catchFailure(() => claude.remove(id)))
  if (removeFailure) {
    return `The task session ${id} could not be removed: ${removeFailure}. Remove it with: claude rm ${id}`
  }
  // Copy again, because a session appends its last messages and its cost when it exits.
  saveTranscripts()
  return undefined
}

async function catchFailure(attempt: () => unknown): Promise<string | undefined> {
  try {
    await attempt()
    return undefined
  } catch (error) {
    return asRefusal(error).locatedDetail
  }
}

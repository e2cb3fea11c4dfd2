import { asRefusal } from '../../base/errors/refusal.ts'
import { pruneInPassing } from '../../kernel/traces/prune.ts'
import type { Closure, Ending } from './ending.ts'
import { moveToHistory } from './history.ts'
import { resolveIssues } from './issues.ts'
import { tellOfKeptWork } from './keep.ts'
import type { Locked } from './locks.ts'
import { appendClosing, commitLog, endTrace, recordEnd } from './records.ts'
import { retireSessions, stopSessions } from './sessions.ts'
import { retireWorktree } from './worktree.ts'

type Step = (closure: Closure) => unknown

/** Each step sees for itself whether it is done, so going through them again finishes a closing. */
const STEPS: Step[] = [
  stopSessions,
  retireWorktree,
  recordEnd,
  appendClosing,
  orWarn("The task's trace could not be ended", endTrace),
  commitLog,
  resolveIssues,
  tellOfKeptWork,
  orWarn("The task's sessions could not be ended", retireSessions),
  moveToHistory,
  ({ project, warnings }) => warnings.push(...pruneInPassing(project)),
]

/** Ends a task, for `task merge` and `task close` alike. An end that is on record holds. */
export async function endTask({ project, task, mergeLock }: Locked, ending: Ending) {
  const closure: Closure = {
    project,
    task,
    mergeLock,
    ending: { ...ending, ...task.record.closed },
    warnings: [],
    resolved: [],
  }
  for (const step of STEPS) await step(closure)
  return closure
}

function orWarn(failure: string, step: Step): Step {
  return async (closure) => {
    try {
      await step(closure)
    } catch (error) {
      const { locatedDetail, fields } = asRefusal(error)
      closure.warnings.push(`${failure}: ${locatedDetail}. ${fields.remedy}`)
    }
  }
}

import type { Link } from '#schemas/link'
import type { Closing } from '#schemas/task'
import type { ResolvedIssue } from '#schemas/task-merged'
import type { HeldLock } from '../../base/locks/lock.ts'
import type { Project } from '../../base/project/project.ts'
import type { Task } from '../tasks/record.ts'

/** How a task is to end. */
export interface ClosingPlan {
  by: 'merge' | 'close'
  outcome: Closing['outcome']
  note: string | null
  errors: Link[]
  /** Its name in history/ and decisions/. */
  history: string
  /** Whether uncommitted work may be set aside, so that the worktree can go. */
  force?: boolean
  /** When the closing entry was drafted, where that was before the end. */
  logEntryAt?: string
  /** The log as the merge commit was given it. */
  committedLog?: string
}

/** What the steps of one closing share. */
export interface ClosingContext {
  project: Project
  task: Task
  plan: ClosingPlan
  mergeLock: HeldLock
  warnings: string[]
  resolved: ResolvedIssue[]
}

export function mergedNote(delivery: string, branch: string): string {
  return `The delivery ${delivery} is merged into ${branch}.`
}

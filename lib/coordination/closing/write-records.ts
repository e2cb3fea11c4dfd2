/** Writes a task's end to its record, its decision log and its trace. */

import type { TaskRecord } from '#schemas/task'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { chainText } from '../../base/errors/text.ts'
import { formatCommitMessage } from '../../base/git/message.ts'
import { findCommit } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { readPullRequestSettings } from '../../base/project/pull-request-settings.ts'
import { redact } from '../../base/secrets/known.ts'
import { commitPaths } from '../../kernel/primary/commit-paths.ts'
import { describeEmptyLog } from '../../kernel/records/empty-log.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { appendToLog, logHeader, quoted, readLog, withEntry } from '../tasks/decision-log.ts'
import { lockRecord, readTask, saveTask, type Task } from '../tasks/record.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import { type ClosingContext, type ClosingPlan, commitOnTargetBranch } from './context.ts'
import { committedLogPath } from './history.ts'
import { keepLogUnpublished } from './unpublished-logs.ts'

/**
 * Rereads the record under its lock before changing it, because a report may have been added
 * meanwhile.
 */
export async function updateTaskRecord(
  { project, task }: { project: Project; task: Task },
  change: (record: TaskRecord) => Partial<TaskRecord>,
): Promise<void> {
  using _record = await lockRecord(project, task.record.id, 'the end of the task')
  Object.assign(task, readTask(task.folder))
  saveTask(task, change(task.record))
}

export async function markTaskEnded(context: ClosingContext): Promise<void> {
  const { project, task, plan } = context
  if (task.record.closed) return
  const { by, outcome, note, errors, history } = plan
  const state = outcome === 'failed' ? 'failed' : 'closed'
  const primary_commit =
    plan.landedAs ?? plan.elsewhere?.commit ?? (await findCommit(project.primary, 'HEAD')) ?? null
  const worktree_removed = !isWorktree(task.record.worktree)
  await updateTaskRecord(context, ({ reports }) => {
    const at = new Date().toISOString()
    // Nobody can answer a report after the task has ended, so the unanswered ones get this.
    const answer = { at, text: closingAnswer(plan), by }
    return {
      state,
      merging: null,
      closed: { state, outcome, note, errors, at, primary_commit, worktree_removed, history },
      reports: reports.map((report) => ({ ...report, answer: report.answer ?? answer })),
    }
  })
}

/** Returns the decision log with its closing entry, so that the merge commit can include it. */
export function buildFinalLog(task: Task, plan: ClosingPlan, at: string): string {
  return withEntry(readLog(task), closingHeading(plan), at, closingEntry(task, plan))
}

export async function appendClosingEntry({
  project,
  task,
  plan,
  warnings,
}: ClosingContext): Promise<void> {
  const { id, goal, closed, updated_at } = task.record
  using _record = await lockRecord(project, id, 'the end of the task')
  const [heading, entry] = [closingHeading(plan), redact(closingEntry(task, plan))]
  const [beforeClosing = '', ...closings] = readLog(task).split(`\n## ${heading}, `)
  if (!closings.some((closing) => closing.includes(entry))) {
    appendToLog(task, heading, plan.logEntryAt ?? closed?.at ?? updated_at, entry)
  }
  const isEmpty = beforeClosing.trimEnd() === logHeader(id, goal).trimEnd()
  if (!isEmpty || readPullRequestSettings(project.primary)) return
  warnings.push(describeEmptyLog(id, committedLogPath(plan.history)))
}

export function endTrace({ task, plan: { outcome, errors } }: ClosingContext): void {
  const trace = Trace.readUnlessDamaged(task.folder)
  if (trace?.node.status !== 'running') return
  trace.end({ status: outcome === 'failed' ? 'failed' : 'ok', outcome, error: errors[0] })
}

export async function commitDecisionLog(context: ClosingContext): Promise<void> {
  const { project, task, plan } = context
  const { id } = task.record
  const log = readLog(task)
  if (log === plan.committedLog) return
  if (readPullRequestSettings(project.primary)) return keepLogUnpublished(context, log)
  const files = { [committedLogPath(plan.history)]: log }
  const message = formatCommitMessage(project.primary, {
    subject: `concorde: keep the decision log of ${id}`,
    body: `Task ${id} ended ${plan.outcome}.`,
    trailers: [taskTrailer(id)],
  })
  await commitOnTargetBranch(context, (place) => commitPaths(place, { files, message })).catch(
    (cause) => {
      throw new Refusal({
        code: 'decision_log_uncommitted',
        reason: 'environment',
        detail: `the task ${id} has ended as ${plan.outcome}, but its decision log could not be committed`,
        remedy: 'Fix the cause, then run the same command again to finish.',
        causes: [asRefusal(cause)],
      })
    },
  )
}

export function taskTrailer(id: string): string {
  return `Concorde-Task: ${id}`
}

function closingHeading({ outcome }: ClosingPlan): string {
  return `Closed: ${outcome}`
}

function closingEntry({ record }: Task, plan: ClosingPlan): string {
  const numbers = record.reports
    .filter(({ answer }) => answer?.by !== 'main-agent')
    .map(({ number }) => number)
  const answers = [
    `The ${plan.by} answers report(s) ${numbers.join(', ')}:`,
    quoted(closingAnswer(plan)),
  ]
  return [
    quoted(plan.note ?? plan.outcome),
    ...plan.errors.map(chainText),
    ...(numbers.length > 0 ? answers : []),
  ]
    .join('\n\n')
    .trimEnd()
}

function closingAnswer({ outcome, note }: ClosingPlan): string {
  return `The task has ended ${outcome}. ${note ?? ''}`.trimEnd()
}

/** What the end of a task writes in its record, its decision log and its trace. */
import type { TaskRecord } from '#schemas/task'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { chainText } from '../../base/errors/text.ts'
import { findCommit } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { commitPaths } from '../../kernel/primary/commit-paths.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { appendToLog, logOpening, quoted, readLog, withEntry } from '../tasks/decision-log.ts'
import { lockRecord, saveTask, type Task, taskIn } from '../tasks/record.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import type { Closure, Ending } from './ending.ts'
import { committedLogPath } from './history.ts'

/** Does `change` to the record as it is now: a report may have come in since it was read. */
export async function changeRecord(
  { project, task }: { project: Project; task: Task },
  change: (record: TaskRecord) => Partial<TaskRecord>,
): Promise<void> {
  using _record = await lockRecord(project, task.record.id, 'the end of the task')
  Object.assign(task, taskIn(task.folder))
  saveTask(task, change(task.record))
}

export async function recordEnd(closure: Closure): Promise<void> {
  const { project, task, ending } = closure
  if (task.record.closed) return
  const { by, outcome, note, errors, history } = ending
  const state = outcome === 'failed' ? 'failed' : 'closed'
  const primary_commit = (await findCommit(project.primary, 'HEAD')) ?? null
  const worktree_removed = !isWorktree(task.record.worktree)
  await changeRecord(closure, ({ reports }) => {
    const at = new Date().toISOString()
    const answer = { at, text: lastAnswer(ending), by }
    return {
      state,
      merging: null,
      closed: { state, outcome, note, errors, at, primary_commit, worktree_removed, history },
      reports: reports.map((report) => ({ ...report, answer: report.answer ?? answer })),
    }
  })
}

/** The log as it will be once the task has ended, for the merge commit to hold. */
export function finalLog(task: Task, ending: Ending, at: string): string {
  return withEntry(readLog(task), headingOf(ending), at, closingEntry(task, ending))
}

export async function appendClosing({ project, task, ending, warnings }: Closure): Promise<void> {
  const { id, goal, closed, updated_at } = task.record
  using _record = await lockRecord(project, id, 'the end of the task')
  const [heading, entry] = [headingOf(ending), closingEntry(task, ending)]
  const [written = '', ...closings] = readLog(task).split(`\n## ${heading}, `)
  if (!closings.some((closing) => closing.includes(entry))) {
    appendToLog(task, heading, ending.draftedAt ?? closed?.at ?? updated_at, entry)
  }
  if (written.trimEnd() !== logOpening(id, goal).trimEnd()) return
  warnings.push(
    `Nobody wrote in the decision log of ${id}: it holds only the goal and the end. Add what was decided to ${committedLogPath(ending.history)}, and commit it.`,
  )
}

export function endTrace({ task, ending: { outcome, errors } }: Closure): void {
  const trace = Trace.read(task.folder)
  if (trace?.node.status !== 'running') return
  trace.end({ status: outcome === 'failed' ? 'failed' : 'ok', outcome, error: errors[0] })
}

export async function commitLog({ project, task, ending }: Closure): Promise<void> {
  const { id } = task.record
  const log = readLog(task)
  if (log === ending.committedLog) return
  await commitPaths(project, {
    files: { [committedLogPath(ending.history)]: log },
    message: `concorde: keep the decision log of ${id}\n\nTask ${id} ended ${ending.outcome}.\n\n${taskTrailer(id)}\n`,
  }).catch((cause) => {
    throw new Refusal({
      code: 'decision_log_uncommitted',
      reason: 'environment',
      detail: `the task ${id} has ended ${ending.outcome}, but its decision log is not committed yet`,
      remedy: 'Put right what the cause names, then run the same command again to finish.',
      causes: [asRefusal(cause)],
    })
  })
}

export function taskTrailer(id: string): string {
  return `Concorde-Task: ${id}`
}

function headingOf({ outcome }: Ending): string {
  return `Closed: ${outcome}`
}

function closingEntry({ record }: Task, ending: Ending): string {
  const numbers = record.reports
    .filter(({ answer }) => answer?.by !== 'main-agent')
    .map(({ number }) => number)
  const answers = [
    `The ${ending.by} answers report(s) ${numbers.join(', ')}:`,
    quoted(lastAnswer(ending)),
  ]
  return [
    quoted(ending.note ?? ending.outcome),
    ...ending.errors.map(chainText),
    ...(numbers.length > 0 ? answers : []),
  ]
    .join('\n\n')
    .trimEnd()
}

function lastAnswer({ outcome, note }: Ending): string {
  return `The task has ended ${outcome}. ${note ?? ''}`.trimEnd()
}

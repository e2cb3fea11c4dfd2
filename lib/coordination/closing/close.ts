import type { Closing, TaskRecord } from '#schemas/task'
import type { TaskClosed } from '#schemas/task-closed'
import { Refusal } from '../../base/errors/refusal.ts'
import { readCurrentBranch } from '../../base/git/refs.ts'
import { isMergedIntoHead } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { faultOfLog } from '../tasks/decision-log.ts'
import { type ErrorSources, errorsFrom } from '../tasks/error-sources.ts'
import { movedWorktree } from '../tasks/whereabouts.ts'
import { mergeIntoItself, requireDelivery } from './delivered.ts'
import { mergedNote } from './ending.ts'
import { freeHistoryKey } from './history.ts'
import { alreadyEnded, currentTask, withEndingLocks } from './locks.ts'
import { endTask } from './steps.ts'

export interface CloseRequest extends ErrorSources {
  task: string
  outcome: Closing['outcome']
  note?: string
  force: boolean
  wait?: number
}

export async function closeTask(project: Project, request: CloseRequest): Promise<TaskClosed> {
  const { outcome, force } = request
  const errors = await errorsFrom(project, currentTask(project, request.task), request)
  return withEndingLocks(project, { ...request, by: 'close' }, async (locked) => {
    const { record } = locked.task
    if (record.closed && record.closed.outcome !== outcome) {
      const remedy = `Its closing was cut short. Finish it with: concorde task close ${record.id} --${record.closed.outcome}`
      throw alreadyEnded(locked.task, remedy)
    }
    const fault = movedWorktree(project, record) ?? faultOfLog(locked.task)
    if (fault) throw fault
    const merged = outcome === 'merged' && !record.closed && (await requireMerged(project, record))
    const note = [merged, request.note].filter(Boolean).join(' ')
    const history = freeHistoryKey(project, record.id)
    const ending = { by: 'close', outcome, note, errors, history, force } as const
    const { task, warnings } = await endTask(locked, ending)
    return { record: task.record, warnings }
  })
}

/** Says where a task that was merged by hand has gone. */
async function requireMerged({ root }: Project, record: TaskRecord): Promise<string> {
  const delivery = await requireDelivery(root, record)
  const branch = (await readCurrentBranch(root)) || 'HEAD'
  const fault = mergeIntoItself(record, branch)
  if (fault) throw fault
  if (await isMergedIntoHead(root, delivery)) return mergedNote(delivery, branch)
  throw new Refusal({
    code: 'not_merged',
    reason: 'decision',
    detail: `${branch} does not contain the delivery ${delivery}`,
    remedy: `Merge it with: concorde task merge ${record.id}. After a squash or a rebase, close it with --completed.`,
  })
}

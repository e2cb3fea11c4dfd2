/** The steps between a task and the branch that it goes into. */
import { asRefusal } from '../../base/errors/refusal.ts'
import { concorde } from '../../cli/script.ts'
import { isAboutEmptyLog } from '../../kernel/records/empty-log.ts'
import { LONG_WAIT } from './open.ts'
import { mergeConflict } from './stops.ts'
import type { RunningTask } from './task.ts'

/** The task can also start from where it is, so a failure only warns. */
export async function catchUp(task: RunningTask): Promise<void> {
  task.call.hasTriedCatchingUp = true
  try {
    const flags = { task: task.name, 'catch-up': true }
    const { record } = await concorde(task.inPrimary, 'task amend', flags)
    task.addStep('catch-up', `Moved to the newest commit, ${record.base_commit.slice(0, 12)}`)
  } catch (error) {
    if (task.signal.aborted) throw error
    task.warnings.push(`the task starts from an older commit: ${asRefusal(error).message}`)
  }
}

/** The merge lock lets one merge through at a time. */
export async function merge(task: RunningTask, { resume }: { resume: boolean }): Promise<void> {
  const flags = { task: task.name, resume, wait: LONG_WAIT }
  const merged = await concorde(task.inPrimary, 'task merge', flags).catch((error) => {
    const cause = asRefusal(error)
    throw cause.code === 'merge_conflict' ? mergeConflict(task.record, cause) : cause
  })
  if (!('merge' in merged)) return
  const { branch, after } = merged.merge
  // Every answer is logged, so an empty log means that there was nothing to decide.
  const warnings = merged.warnings.filter((warning) => !isAboutEmptyLog(warning))
  task.addStep('merge', `${branch} is now at ${after.slice(0, 12)}`, warnings)
}

export async function publish(task: RunningTask): Promise<void> {
  task.announce('publishing')
  const flags = { task: task.name, wait: LONG_WAIT }
  const { record, pull_request, warnings } = await concorde(task.inPrimary, 'task publish', flags)
  const { remote, branch } = record.published ?? {}
  const rest =
    pull_request.action === 'manual' ? '; open its pull request yourself if it has none' : ''
  task.call.hasPublished = true
  task.addStep('publish', `Pushed to ${remote}/${branch}${rest}`, warnings)
}

/** How work tells what it is doing. Nothing here fails because an event cannot be written. */

import { AsyncLocalStorage } from 'node:async_hooks'
import type { ActivityEvent, ActivityStatus } from '#schemas/activity'
import { shareInProcess } from '../../base/memory/shared.ts'
import type { Project } from '../../base/project/project.ts'
import { redact } from '../../base/secrets/known.ts'
import { withoutControlCodes } from '../../base/terminal/printable.ts'
import { singleSpaced } from '../../base/text/text.ts'
import { progress } from '../../cli/output.ts'
import { appendEvent } from './file.ts'

export const TASK_RUN = 'task run'

const LONGEST_TEXT = 300

/** Whose events they are. */
export interface ActivitySource extends Pick<ActivityEvent, 'task' | 'run' | 'name' | 'worker'> {
  project: Project
}

export type Activity = Pick<ActivityEvent, 'kind' | 'text' | 'status' | 'round' | 'usage'>

export function recordActivity({ project, ...source }: ActivitySource, activity: Activity): void {
  appendEvent(project, { ...source, ...activity, text: toEventText(activity.text) })
}

/** A step of `task run` that is not a run. Hold the lock `task-runs/TASK` meanwhile. */
export function recordTaskStep(project: Project, task: string, text: string): void {
  recordActivity({ project, task, run: null, name: TASK_RUN }, { kind: 'step', text })
}

/** How `task run` ended for a task. That may differ from how its last run ended. */
export function recordTaskEnd(
  project: Project,
  task: string,
  status: Exclude<ActivityStatus, 'running' | 'lost'>,
  text: string,
): void {
  recordActivity({ project, task, run: null, name: TASK_RUN }, { kind: 'end', status, text })
}

const sources = shareInProcess('activity', () => new AsyncLocalStorage<ActivitySource>())

/** Whatever `work` reports with `reportActivity`, at any depth, belongs to `source`. */
export function withActivitySource<Value>(source: ActivitySource, work: () => Value): Value {
  return sources.run(source, work)
}

/**
 * For code that works both inside and outside a run, such as a check. Outside, only the terminal is
 * told. A `check` lasts until the next event, a `note` stays on the screen, and a `wait` does both.
 */
export function reportActivity(kind: 'check' | 'wait' | 'note', text: string): void {
  const source = sources.getStore()
  if (source) recordActivity(source, { kind, text })
  else progress(text)
}

/** One short line, with no secret and nothing that a terminal would act on. */
export function toEventText(text: string): string {
  // Cutting first would leave half a secret, and removing an escape sequence may join two halves.
  const start = redact(text).slice(0, 20 * LONGEST_TEXT)
  const characters = [...redact(singleSpaced(withoutControlCodes(singleSpaced(start))))]
  const isLong = characters.length > LONGEST_TEXT
  return isLong ? `${characters.slice(0, LONGEST_TEXT - 1).join('')}…` : characters.join('')
}

import type { TaskType } from '#schemas/grant'
import type { Obstacle, Why } from '#schemas/why'
import { RECEIPT } from '../../../base/parts.ts'
import { grantEntries } from '../../grant/entries.ts'
import { openTask } from '../../grant/task.ts'
import { installedFiles } from '../../load/configuration.ts'
import type { Specs } from '../../load/model.ts'
import { declarationsOf } from './declarations.ts'
import { helpfulEdits } from './edits.ts'
import { groundsFor } from './grounds.ts'
import { barrierTo, obstaclesTo } from './obstacles.ts'
import { betterRequests } from './requests.ts'
import { accessTo, subjectAt } from './subject.ts'

const INSTALLED: Obstacle = {
  code: 'installed',
  message: `The installer owns it (see ${RECEIPT}), so it is never writable.`,
}

/** The level of `path` in a grant, what gives it, and what would give more. */
export async function explainLevel(
  specs: Specs,
  path: string,
  ids: string[],
  type: TaskType,
): Promise<Why> {
  const task = await openTask(specs, ids, type)
  const entries = await grantEntries(task)
  const subject = await subjectAt(specs.tree, path)
  const level = accessTo(subject, entries)
  const why: Why = {
    path: subject.path,
    task_type: type,
    modules: task.bound.map(({ id }) => id),
    level,
    declarations: [],
    obstacles: [],
    remedies: [],
  }
  const barrier = barrierTo(subject)
  if (barrier) return { ...why, obstacles: [barrier] }

  const requests = level === 'rw' ? [] : await betterRequests(task, subject, level)
  if (level === 'none') {
    const obstacles = obstaclesTo(specs, subject, entries)
    return { ...why, obstacles, remedies: [...requests, ...helpfulEdits(task, subject)] }
  }
  return {
    ...why,
    declarations: declarationsOf(specs, await groundsFor(task, subject)),
    obstacles: installedFiles(specs.tree).owned.includes(subject.path) ? [INSTALLED] : [],
    remedies: requests,
  }
}

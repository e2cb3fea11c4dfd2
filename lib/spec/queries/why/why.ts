import type { TaskType } from '#schemas/grant'
import type { Obstacle, Why } from '#schemas/why'
import { isProtected } from '../../../base/ownership/protected-paths.ts'
import { RECEIPT } from '../../../base/parts.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { grantBoundary } from '../../grant/entries.ts'
import { openTask } from '../../grant/task.ts'
import { installedFiles } from '../../load/configuration.ts'
import type { Specs } from '../../load/model.ts'
import { declarationsOf } from './declarations.ts'
import { helpfulEdits } from './edits.ts'
import { barrierTo, obstaclesTo } from './obstacles.ts'
import { accessTo, subjectAt } from './queried-path.ts'
import { betterRequests } from './requests.ts'
import { groundsFor } from './sources.ts'

const INSTALLED: Obstacle = {
  code: 'installed',
  message: `The installer owns it (see ${RECEIPT}), so it is never writable.`,
}

const PROTECTED: Obstacle = {
  code: 'protected',
  message: 'It configures an agent, a Git hook or CI, so it is writable only when you name it.',
}

/** The level of `path` in a grant, what gives it, and what would give more. */
export async function explainLevel(
  specs: Specs,
  path: string,
  ids: string[],
  type: TaskType,
): Promise<Why> {
  const task = await openTask(specs, ids, type)
  const boundary = await grantBoundary(task)
  const subject = await subjectAt(specs.tree, path)
  const level = accessTo(subject, boundary)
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

  const isInstalled = installedFiles(specs.tree).owned.includes(subject.path)
  const needsAllow = isProtected(subject.path) && !isInstalled
  const requests = level === 'rw' ? [] : await betterRequests(task, subject, level)
  if (needsAllow) {
    const flag = shellCommand(['--allow', subject.path])
    requests.push({ kind: 'allow', level: 'rw', message: `Give ${flag} to task open or sandbox` })
  }
  const protections = [...(isInstalled ? [INSTALLED] : []), ...(needsAllow ? [PROTECTED] : [])]
  if (level === 'none') {
    const obstacles = [
      ...obstaclesTo(specs, subject, boundary.entries),
      ...(needsAllow ? [PROTECTED] : []),
    ]
    return { ...why, obstacles, remedies: [...requests, ...helpfulEdits(task, subject)] }
  }
  return {
    ...why,
    declarations: declarationsOf(specs, groundsFor(task, subject)),
    obstacles: protections,
    remedies: requests,
  }
}

import type { TaskType } from '#schemas/grant'
import type { Obstacle, Why } from '#schemas/why'
import { isProtected } from '../../../base/ownership/protected-paths.ts'
import { RECEIPT } from '../../../base/parts.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { computeBoundary } from '../../grant/entries.ts'
import { resolveRequest } from '../../grant/task.ts'
import { installedFiles } from '../../load/configuration.ts'
import type { Specs } from '../../load/model.ts'
import { locateDeclarations } from './declarations.ts'
import { suggestEdits } from './edits.ts'
import { findObstacles, findPermanentObstacle } from './obstacles.ts'
import { accessTo, inspectPath } from './queried-path.ts'
import { suggestRequests } from './requests.ts'
import { findGrantingSources } from './sources.ts'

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
  const whole = await resolveRequest(specs, ids, type)
  const queried = await inspectPath(specs, path)
  const request = { ...whole, within: queried.path }
  const boundary = await computeBoundary(request)
  const level = accessTo(queried, boundary)
  const why: Why = {
    path: queried.path,
    task_type: type,
    modules: request.bound.map(({ id }) => id),
    level,
    declarations: [],
    obstacles: [],
    remedies: [],
  }
  const permanent = findPermanentObstacle(queried)
  if (permanent) return { ...why, obstacles: [permanent] }

  const isInstalled = installedFiles(specs.tree).owned.includes(queried.path)
  const needsAllow = isProtected(queried.path, boundary.protected) && !isInstalled
  const requests = level === 'rw' ? [] : await suggestRequests(request, queried, level)
  if (needsAllow) {
    const flag = shellCommand(['--allow', queried.path])
    requests.push({ kind: 'allow', level: 'rw', message: `Give ${flag} to task open or sandbox` })
  }
  const protections = [...(isInstalled ? [INSTALLED] : []), ...(needsAllow ? [PROTECTED] : [])]
  if (level === 'none') {
    const obstacles = [
      ...findObstacles(specs, queried, boundary.entries),
      ...(needsAllow ? [PROTECTED] : []),
    ]
    return { ...why, obstacles, remedies: [...requests, ...suggestEdits(request, queried)] }
  }
  return {
    ...why,
    declarations: locateDeclarations(specs, findGrantingSources(request, queried)),
    obstacles: protections,
    remedies: requests,
  }
}

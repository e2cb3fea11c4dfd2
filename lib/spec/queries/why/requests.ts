import type { TaskType } from '#schemas/grant'
import type { Remedy } from '#schemas/why'
import { Refusal } from '../../../base/errors/refusal.ts'
import { type Access, RANK } from '../../../base/ownership/levels.ts'
import { TASK_TYPES } from '../../../base/ownership/task-types.ts'
import { computeBoundary } from '../../grant/entries.ts'
import { contextModules, prefetchContexts, selectSpecContext } from '../../grant/spec-context.ts'
import { type GrantRequest, resolveRequest } from '../../grant/task.ts'
import type { Specs } from '../../load/model.ts'
import { documentAt } from '../document-at.ts'
import { accessTo, type QueriedPath } from './queried-path.ts'
import { findSourcesNear } from './sources.ts'

/** Trying a Module means computing a grant, and a much-used document can be in a thousand Modules' contexts. */
const MOST_MODULES = 5

interface Alternative {
  modules: string[]
  type: TaskType
}

/** The requests that give more than `level`: another task type, one more Module, or else both. */
export async function suggestRequests(request: GrantRequest, queried: QueriedPath, level: Access) {
  const bound = request.bound.map(({ id }) => id)
  const types = TASK_TYPES.filter((type) => type !== request.type)
  const holders = await findModulesDeclaring(request, queried)
  const tryRequests = async (kind: Remedy['kind'], alternatives: Alternative[]) => {
    const remedies: Remedy[] = []
    for (const alternative of alternatives) {
      const gained = await levelAbove(level, request.specs, queried, alternative)
      const message = `Ask with --modules ${alternative.modules.join(',')} --type ${alternative.type}`
      if (gained) remedies.push({ kind, level: gained, ...alternative, message })
    }
    return remedies
  }
  const retyped = (modules: string[]) => types.map((type) => ({ modules, type }))
  const widened = holders.map((id) => ({ modules: [...bound, id], type: request.type }))
  const remedies = [
    ...(await tryRequests('task_type', retyped(bound))),
    ...(await tryRequests('module', widened)),
  ]
  if (remedies.length > 0) return remedies
  return tryRequests(
    'module',
    widened.flatMap(({ modules }) => retyped(modules)),
  )
}

/** The Modules outside the task that declare the path in some way, its owners first. */
async function findModulesDeclaring(
  request: GrantRequest,
  queried: QueriedPath,
): Promise<string[]> {
  const { specs } = request
  const bound = [...specs.modules.values()].filter((module) => !request.bound.includes(module))
  // Selecting a context reads documents, and only one that draws on the path's Module can hold the path.
  const owner = documentAt(specs, queried.path)?.owner
  const readers = bound.filter((module) => owner && contextModules(specs, module).includes(owner))
  await prefetchContexts(specs, readers)
  const contexts = new Map(
    readers.map((module) => [module, [...selectSpecContext(specs, module).keys()]]),
  )
  const policy = { codeScope: 'ro', specScope: 'ro', external: 'ro', specContext: 'ro' } as const
  const holders = findSourcesNear({ ...request, bound, contexts, policy }, queried)
    .filter(({ component }) => component.of === 'bound')
    .map(({ module }) => module.id)
  return [...new Set(holders)].slice(0, MOST_MODULES)
}

/** The path's level under a request, if the request is granted and that level is above `level`. */
async function levelAbove(
  level: Access,
  specs: Specs,
  queried: QueriedPath,
  alternative: Alternative,
) {
  const isHigher = (other: Access) => RANK[other] > RANK[level]
  try {
    const request = await resolveRequest(specs, alternative.modules, alternative.type)
    if (!findSourcesNear(request, queried).some(({ component }) => isHigher(component.level)))
      return undefined
    const gained = accessTo(queried, await computeBoundary({ ...request, within: queried.path }))
    return gained !== 'none' && isHigher(gained) ? gained : undefined
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}

import type { TaskType } from '#schemas/grant'
import type { Remedy } from '#schemas/why'
import { Refusal } from '../../../base/errors/refusal.ts'
import { type Access, RANK } from '../../../base/ownership/levels.ts'
import { TASK_TYPES } from '../../../base/ownership/task-types.ts'
import { grantBoundary } from '../../grant/entries.ts'
import { prefetchContexts, specContext } from '../../grant/spec-context.ts'
import { openTask, type Task } from '../../grant/task.ts'
import type { Specs } from '../../load/model.ts'
import { accessTo, type Subject } from './queried-path.ts'
import { groundsNear } from './sources.ts'

/** Each is tried by computing its grant, and a much-used document is in a thousand contexts. */
const MOST_MODULES = 5

interface Request {
  modules: string[]
  type: TaskType
}

/** The requests that give more than `level`: another task type, one more Module, or else both. */
export async function betterRequests(task: Task, subject: Subject, level: Access) {
  const bound = task.bound.map(({ id }) => id)
  const types = TASK_TYPES.filter((type) => type !== task.type)
  const holders = await holdersOf(task, subject)
  const trying = async (kind: Remedy['kind'], requests: Request[]) => {
    const remedies: Remedy[] = []
    for (const request of requests) {
      const gained = await levelAbove(level, task.specs, subject, request)
      const message = `Ask with --modules ${request.modules.join(',')} --type ${request.type}`
      if (gained) remedies.push({ kind, level: gained, ...request, message })
    }
    return remedies
  }
  const retyped = (modules: string[]) => types.map((type) => ({ modules, type }))
  const widened = holders.map((id) => ({ modules: [...bound, id], type: task.type }))
  const remedies = [
    ...(await trying('task_type', retyped(bound))),
    ...(await trying('module', widened)),
  ]
  if (remedies.length > 0) return remedies
  return trying(
    'module',
    widened.flatMap(({ modules }) => retyped(modules)),
  )
}

/** The Modules outside the task that hold the subject in some way, its owners first. */
async function holdersOf(task: Task, subject: Subject): Promise<string[]> {
  const { specs } = task
  const bound = [...specs.modules.values()].filter((module) => !task.bound.includes(module))
  await prefetchContexts(specs, bound)
  const contexts = new Map(bound.map((module) => [module, [...specContext(specs, module).keys()]]))
  const policy = { codeScope: 'ro', specScope: 'ro', external: 'ro', specContext: 'ro' } as const
  const holders = groundsNear({ ...task, bound, contexts, policy }, subject)
    .filter(({ share }) => share.of === 'bound')
    .map(({ module }) => module.id)
  return [...new Set(holders)].slice(0, MOST_MODULES)
}

/** The subject's level under a request, if the request is granted and that is above `level`. */
async function levelAbove(level: Access, specs: Specs, subject: Subject, request: Request) {
  const isHigher = (other: Access) => RANK[other] > RANK[level]
  try {
    const task = await openTask(specs, request.modules, request.type)
    if (!groundsNear(task, subject).some(({ share }) => isHigher(share.level))) return undefined
    const gained = accessTo(subject, await grantBoundary(task))
    return gained !== 'none' && isHigher(gained) ? gained : undefined
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}

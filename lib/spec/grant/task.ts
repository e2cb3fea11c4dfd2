import type { TaskType } from '#schemas/grant'
import { Refusal } from '../../base/errors/refusal.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import type { SpecDocument, SpecModule, Specs } from '../load/model.ts'
import { requireModule } from '../load/specs.ts'
import { contextModules, prefetchContexts, selectSpecContext } from './spec-context.ts'
import { POLICIES, type Policy } from './task-types.ts'

/** A request for a grant, after checking that the Specs it depends on have no fault. */
export interface GrantRequest {
  specs: Specs
  type: TaskType
  policy: Policy
  /** Sorted by id. */
  bound: SpecModule[]
  /** The Spec context of each bound Module. */
  contexts: Map<SpecModule, SpecDocument[]>
  /** If only this file or folder is of interest, the boundary may leave out the project's other code. */
  within?: string
}

export async function resolveRequest(
  specs: Specs,
  ids: string[],
  type: TaskType,
): Promise<GrantRequest> {
  const policy = POLICIES[type]
  const bound = requireLoadedModules(specs, ids, policy)
  await prefetchContexts(specs, policy.projectSpecs ? specs.modules.values() : bound)
  const contexts = new Map(
    bound.map((module) => [module, [...selectSpecContext(specs, module).keys()]]),
  )
  return { specs, type, policy, bound, contexts }
}

function requireLoadedModules(specs: Specs, ids: string[], policy: Policy): SpecModule[] {
  const repeated = ids.find((id, index) => ids.indexOf(id) !== index)
  if (ids.length === 0 || repeated !== undefined) {
    const detail = repeated ? `${repeated} is named twice` : 'no Module is named'
    throw new Refusal({
      code: 'invalid_input',
      detail,
      remedy: 'Name each Module of the task once.',
    })
  }
  const bound = sortedByBytes(ids).map((id) => requireModule(specs, id))
  const needed = bound.flatMap((module) => contextModules(specs, module))
  // If the Module that declares the glossary cannot be read, the grant would silently lack its terms.
  const declarers = specs.glossary
    ? []
    : specs.registry.value.modules.filter(({ glossary }) => glossary)
  needed.push(...declarers.map(({ id }) => id))
  specs.faults.refuse(policy.projectCode ? undefined : new Set(needed))
  return bound
}

import type { ModuleSummary } from '#schemas/modules'
import { sortedByBytes } from '../../base/files/paths.ts'
import { listFilesByModule } from '../grant/bindings.ts'
import type { Specs } from '../load/model.ts'
import { requireModule } from '../load/specs.ts'
import { dependentsOf } from './dependents.ts'

export interface ModuleQuery {
  /** Empty for all Modules. */
  modules?: string[]
  dependents?: boolean
  files?: boolean
}

/** The Modules asked for, in the registry's order. */
export async function listModules(specs: Specs, query: ModuleQuery = {}): Promise<ModuleSummary[]> {
  const named = (query.modules ?? []).map((id) => requireModule(specs, id).id)
  // Any Module that cannot be read might be a dependent, or missing from the list.
  specs.faults.refuse(named.length > 0 && !query.dependents ? new Set(named) : undefined)
  const wanted = new Set([...named, ...(query.dependents ? dependentsOf(specs, named) : [])])

  const modules = [...specs.modules.values()].filter(
    ({ id }) => named.length === 0 || wanted.has(id),
  )
  const files = query.files ? await listFilesByModule(specs, modules) : undefined
  return modules.map(({ id, title, entry, parent = null }) => ({
    id,
    title,
    entry: entry.path,
    parent,
    ...(files && { files: sortedByBytes(new Set(files.get(id))) }),
  }))
}

import type { ModuleSummary } from '#schemas/modules'
import { sortedByBytes } from '../../base/paths.ts'
import { coveredFiles } from '../grant/bindings.ts'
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

  const summaries: ModuleSummary[] = []
  for (const { id, block, entry, parent = null, entries } of specs.modules.values()) {
    if (named.length > 0 && !wanted.has(id)) continue
    const summary: ModuleSummary = { id, title: block.title, entry: entry.path, parent }
    if (query.files) summary.files = sortedByBytes(new Set(await coveredFiles(specs.tree, entries)))
    summaries.push(summary)
  }
  return summaries
}

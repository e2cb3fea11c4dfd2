/** Turns each unit into a planned Module and a row of the report. */
import { groupBy } from '../../../base/collections.ts'
import { READERS } from '../../drift/readers.ts'
import { createVisibilityTest } from '../../drift/uses.ts'
import type { Package } from '../../repository/packages.ts'
import type { Repository } from '../../repository/repository.ts'
import type { PlannedModule } from '../plan/plan.ts'
import { planBindings } from './bindings.ts'
import type { ImportGraph } from './imports.ts'
import type { Unit, UnitTree } from './units.ts'
import { findPackageDependencies, importedModules, predictOwners } from './uses.ts'

export interface NamedUnit extends Unit {
  id: string
  title: string
}

interface Discovered {
  repository: Repository
  packages: Package[]
  imports: ImportGraph
  unitTree: UnitTree<NamedUnit>
}

const BUILD_TOOLS = new Set(['cargo', 'go', 'gradle', 'maven'])

/** Returns a function that plans one unit's Module. Its `uses` depend on what all the units own. */
export function createModulePlanner(discovered: Discovered, entryOf: (id: string) => string) {
  const { repository, packages, imports, unitTree } = discovered
  const bindingsOf = planBindings(repository, unitTree, imports)
  const all = [unitTree.root, ...unitTree.units]
  const bindings = new Map(all.map((unit) => [unit.id, bindingsOf(unit)]))
  const owners = predictOwners(bindings, repository.files)
  const filesByOwner = groupBy(owners.values(), (id) => id)
  const declared = findPackageDependencies(repository, packages)
  const imported = importedModules(imports, owners)
  const parents = new Map(all.map((unit) => [unit.id, unitTree.parentOf(unit)?.id ?? null]))
  const isBuilt = new Set(packages.flatMap((it) => (BUILD_TOOLS.has(it.kind) ? it.folder : [])))
  const couldBeSeen = createVisibilityTest(
    repository.files,
    (path) => [owners.get(path) ?? ''],
    new Set(Object.keys(READERS)),
  )

  const usesOf = ({ id, folder, files }: NamedUnit) => {
    const needed = (files ? [] : (declared.get(folder) ?? []))
      .map((each) => unitTree.ownerOf(each).id)
      // Drift would call such a "uses" unused. The selection of checks reads these manifests itself.
      .filter((to) => !(isBuilt.has(folder) && couldBeSeen({ from: id, to })))
    // A Module may import its children without "uses".
    const byImport = [...(imported.get(id) ?? [])].filter((other) => parents.get(other) !== id)
    return [...new Set([...needed, ...byImport])].sort()
  }

  return (unit: NamedUnit) => {
    const { id, title, folder, kind, declaredBy } = unit
    const { sharedTests, ...lists } = bindings.get(id) ?? bindingsOf(unit)
    const [parent, uses] = [parents.get(id) ?? null, usesOf(unit)]
    const planned: PlannedModule = { id, title, entry: entryOf(id), parent, uses, ...lists }
    const origin = { folder: folder || '.', kind, declared_by: declaredBy }
    const tests = parent ? sharedTests : []
    const file_count = filesByOwner.get(id)?.length ?? 0
    return { planned, row: { id, title, parent, ...origin, uses, tests, file_count } }
  }
}

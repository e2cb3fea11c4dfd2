/** Makes a planned Module of each part, and the row that reports it. */
import { groupBy } from '../../../base/collections.ts'
import type { Package } from '../../repository/packages.ts'
import type { Repository } from '../../repository/repository.ts'
import type { PlannedModule } from '../plan/plan.ts'
import { bindingsOfParts } from './bindings.ts'
import type { ImportGraph } from './imports.ts'
import type { Part, PartTree } from './units.ts'
import { importedModules, ownersUnder, providersOf } from './uses.ts'

export interface NamedPart extends Part {
  id: string
  title: string
}

interface Discovered {
  repository: Repository
  packages: Package[]
  imports: ImportGraph
  partTree: PartTree<NamedPart>
}

/** Gives a function that describes one part. Its `uses` depend on what all the parts own. */
export function moduleDescriber(discovered: Discovered, entryOf: (id: string) => string) {
  const { repository, packages, imports, partTree } = discovered
  const bindingsOf = bindingsOfParts(repository, partTree, imports)
  const all = [partTree.root, ...partTree.parts]
  const bindings = new Map(all.map((part) => [part.id, bindingsOf(part)]))
  const owners = ownersUnder(bindings, repository.files)
  const filesByOwner = groupBy(owners.values(), (id) => id)
  const declared = providersOf(repository, packages)
  const imported = importedModules(imports, owners)
  const parents = new Map(all.map((part) => [part.id, partTree.parentOf(part)?.id ?? null]))

  const usesOf = ({ id, folder, files }: NamedPart) => {
    const needed = files ? [] : (declared.get(folder) ?? [])
    // A Module may import its children without "uses".
    const byImport = [...(imported.get(id) ?? [])].filter((other) => parents.get(other) !== id)
    return [...new Set([...needed.map((each) => partTree.holding(each).id), ...byImport])].sort()
  }

  return (part: NamedPart) => {
    const { id, title, folder, kind, declaredBy } = part
    const { sharedTests, ...lists } = bindings.get(id) ?? bindingsOf(part)
    const [parent, uses] = [parents.get(id) ?? null, usesOf(part)]
    const planned: PlannedModule = { id, title, entry: entryOf(id), parent, uses, ...lists }
    const origin = { folder: folder || '.', kind, declared_by: declaredBy }
    const tests = parent ? sharedTests : []
    const file_count = filesByOwner.get(id)?.length ?? 0
    return { planned, row: { id, title, parent, ...origin, uses, tests, file_count } }
  }
}

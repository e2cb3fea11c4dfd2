import { basename } from 'node:path'
import { groupBy } from '../../../base/collections.ts'
import { needsNoModule } from '../../../base/coverage.ts'
import {
  compareBytes,
  foldersAbove,
  nameOf,
  pathProblem,
  withoutSlash,
} from '../../../base/paths.ts'
import { commandsIn } from '../../../base/project-commands.ts'
import { singleSpaced } from '../../../base/text.ts'
import type { Ground, Plan, PlannedModule } from '../plan.ts'
import { ROOT_MODULE } from '../plan.ts'
import { bindingsOfParts } from './bindings.ts'
import { ECOSYSTEMS } from './ecosystems.ts'
import { importGroups } from './import-groups.ts'
import { type ImportGraph, importGraph } from './imports.ts'
import { named, titleOf, unscoped } from './names.ts'
import { type Package, packagesOf } from './packages.ts'
import { type Part, PartTree } from './part.ts'
import { entryPlaces } from './places.ts'
import { Repository } from './repository.ts'
import { sourceFolders } from './source-folders.ts'
import { importedModules, ownersUnder, providersOf } from './uses.ts'

/** Plans a Module for each package that the repository declares, and each main source folder. */
export async function planDiscovered(ground: Ground, name: string): Promise<Plan> {
  const { tree } = ground
  const repository = new Repository(tree.expectListing(), ground.files)
  const packages = ECOSYSTEMS.flatMap((ecosystem) => packagesOf(repository, ecosystem))
  const imports = importGraph(tree, repository.files)
  const title = singleSpaced(name) || projectName(tree.root, packages)
  const parts = named(partsOf(repository, packages, imports), title)
  const root: (typeof parts)[number] = {
    id: ROOT_MODULE,
    title,
    name: title,
    folder: '',
    kind: 'root',
    declaredBy: null,
  }
  const all = [root, ...parts]
  const partTree = new PartTree(root, parts)
  const bindingsOf = bindingsOfParts(repository, partTree, parts, imports)
  const { entryOf, glossary } = await entryPlaces(
    ground,
    repository,
    all.map(({ id }) => id),
  )

  const bound = all.map((part) => ({ ...part, bindings: bindingsOf(part) }))
  const owners = ownersUnder(
    bound.map(({ id, bindings }) => ({ id, ...bindings })),
    repository.files,
  )
  const fileCounts = groupBy(owners.values(), (id) => id)
  const [declared, imported] = [providersOf(repository, packages), importedModules(imports, owners)]
  const parents = new Map(all.map((part) => [part.id, partTree.parentOf(part)?.id ?? null]))

  const describe = ({
    id,
    title,
    folder,
    kind,
    declaredBy,
    files,
    bindings,
  }: (typeof bound)[number]) => {
    const { sharedTests, ...lists } = bindings
    const parent = parents.get(id) ?? null
    const byManifest = files
      ? []
      : (declared.get(folder) ?? []).map((it) => partTree.holding(it).id)
    // A Module may import its children without "uses".
    const byImport = [...(imported.get(id) ?? [])].filter((other) => parents.get(other) !== id)
    const uses = [...new Set([...byManifest, ...byImport])].sort()
    const planned: PlannedModule = { id, title, entry: entryOf(id), parent, uses, ...lists }
    const origin = { folder: folder || '.', kind, declared_by: declaredBy }
    const file_count = (fileCounts.get(id)?.length ?? 0) + (parent ? 0 : ground.installation.length)
    return {
      planned,
      row: { id, title, parent, ...origin, uses, tests: parent ? sharedTests : [], file_count },
    }
  }
  const described = bound.map(describe)
  const [top, ...descendants] = described.map(({ planned }) => planned) as [
    PlannedModule,
    ...PlannedModule[],
  ]
  const modules = described.map(({ row }) => row)

  const searched = new Set(all.flatMap(({ folder }) => [...foldersAbove(folder), folder]))
  const test_commands = [...searched].flatMap((folder) =>
    commandsIn(repository, folder, 'test').map(({ command, seenIn }) => ({
      module: partTree.holding(folder).id,
      command,
      cwd: folder || '.',
      seen_in: seenIn,
    })),
  )
  noteUnbindable(repository, await tree.tracked())
  return {
    root: top,
    descendants,
    glossary,
    report: { modules, test_commands, notes: repository.notes },
  }
}

function projectName(root: string, packages: Package[]): string {
  const declared = packages.find(({ folder, name }) => folder === '' && name)?.name
  return titleOf(unscoped(declared ?? '')) || titleOf(basename(root)) || 'Project'
}

/** The parts below the root, in the order of their paths. */
function partsOf(repository: Repository, packages: Package[], imports: ImportGraph): Part[] {
  const byFolder = groupBy(packages, ({ folder }) => folder)
  byFolder.delete('')
  return [
    ...[...byFolder.values()].flatMap(mainPackage),
    ...sourceFolders(repository, new Set(byFolder.keys())),
    ...importGroups(repository, imports),
  ].sort((left, right) => compareBytes(withoutSlash(left.folder), withoutSlash(right.folder)))
}

/** Of the packages in one folder, that of the folder's name: a gem, not the scripts that it ships. */
function mainPackage(sharing: Package[]): Package[] {
  const namesake = sharing.find(({ name, folder }) => unscoped(name) === nameOf(folder))
  return namesake ? [namesake] : sharing.slice(0, 1)
}

function noteUnbindable(repository: Repository, tracked: string[]): void {
  for (const path of tracked) {
    const problem = pathProblem(path)
    if (problem && !needsNoModule(path)) {
      repository.note(path, `no Module can bind a path that ${problem}; rename the file`)
    }
  }
}

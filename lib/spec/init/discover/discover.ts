import { basename } from 'node:path'
import { groupBy } from '../../../base/collections.ts'
import {
  compareBytes,
  foldersAbove,
  nameOf,
  pathProblem,
  withoutSlash,
} from '../../../base/files/paths.ts'
import { needsNoModule } from '../../../base/ownership/entries.ts'
import { commandsIn } from '../../../base/project/scripts.ts'
import { singleSpaced } from '../../../base/text/text.ts'
import { ECOSYSTEMS } from '../../repository/ecosystems/all.ts'
import { type Package, packagesOf } from '../../repository/packages.ts'
import { Repository } from '../../repository/repository.ts'
import type { Ground, Plan } from '../plan/plan.ts'
import { ROOT_MODULE } from '../plan/plan.ts'
import { importGroups } from './import-groups.ts'
import { type ImportGraph, importGraph } from './imports.ts'
import { moduleDescriber, type NamedPart } from './modules.ts'
import { named, titleOf, unscoped } from './names.ts'
import { sourceFolders } from './source-folders.ts'
import { entryPlaces } from './spec-paths.ts'
import { type Part, PartTree } from './units.ts'

/** Plans a Module for each package that the repository declares, and each main source folder. */
export async function planDiscovered(ground: Ground, name: string): Promise<Plan> {
  const { tree } = ground
  const repository = new Repository(tree.expectListing(), ground.files)
  const packages = ECOSYSTEMS.flatMap((ecosystem) => packagesOf(repository, ecosystem))
  const imports = importGraph(tree, repository.files)
  const title = singleSpaced(name) || projectName(tree.root, packages)
  const parts = named(partsOf(repository, packages, imports), title)
  const root = { id: ROOT_MODULE, title, name: title, folder: '', kind: 'root', declaredBy: null }
  const all = [root, ...parts]
  const partTree = new PartTree<NamedPart>(root, parts)
  const ids = all.map(({ id }) => id)
  const { entryOf, glossary } = await entryPlaces(ground, repository, ids)

  const describe = moduleDescriber({ repository, packages, imports, partTree }, entryOf)
  const top = describe(root)
  top.row.file_count += ground.installation.length
  const below = parts.map(describe)
  const modules = [top, ...below].map(({ row }) => row)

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
    root: top.planned,
    descendants: below.map(({ planned }) => planned),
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

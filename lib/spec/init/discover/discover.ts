import { basename } from 'node:path'
import { groupBy } from '../../../base/collections.ts'
import { needsNoModule } from '../../../base/coverage.ts'
import {
  compareBytes,
  foldersAbove,
  nameOf,
  parentOf,
  pathProblem,
  withoutSlash,
} from '../../../base/paths.ts'
import { singleSpaced } from '../../../base/text.ts'
import type { Ground, Plan, PlannedModule } from '../plan.ts'
import { ROOT_MODULE } from '../root-spec.ts'
import { divide } from './division.ts'
import { ECOSYSTEMS } from './ecosystems.ts'
import { named, titleOf, unscoped } from './names.ts'
import { type Package, packagesOf } from './packages.ts'
import { nearestClaim, type Part } from './part.ts'
import { entryPlaces } from './places.ts'
import { Repository } from './repository.ts'
import { sourceFolders } from './source-folders.ts'
import { testCommandsIn } from './test-commands.ts'
import { providersOf } from './uses.ts'

/** Plans a Module for each package that the repository declares, and each main source folder. */
export async function planDiscovered(ground: Ground, name: string): Promise<Plan> {
  const { tree, installed } = ground
  const repository = new Repository(tree.expectListing(), ground.files)
  const packages = ECOSYSTEMS.flatMap((ecosystem) => packagesOf(repository, ecosystem))
  const title = singleSpaced(name) || projectName(tree.root, packages)
  const parts = named(partsOf(repository, packages), title)
  const root = { id: ROOT_MODULE, title, folder: '', kind: 'root', declaredBy: null }

  const ids = new Map([root, ...parts].map(({ folder, id }) => [folder, id]))
  const idAt = (folder: string) => ids.get(nearestClaim(ids, folder)) ?? ROOT_MODULE
  const shareOf = divide(repository.files, parts, installed)
  const providers = providersOf(repository, packages)
  const entryOf = await entryPlaces(ground, repository, [...ids.values()])

  const describe = ({ id, title, folder, kind, declaredBy }: typeof root | (typeof parts)[0]) => {
    const { entries, tests, fileCount } = shareOf(folder)
    const parent = folder === '' ? null : idAt(parentOf(folder))
    const uses = [...new Set(providers.get(folder)?.map(idAt))].sort()
    const planned: PlannedModule = { id, title, entry: entryOf(id), parent, uses, entries }
    const origin = { folder: folder || '.', kind, declared_by: declaredBy }
    return { planned, row: { id, title, parent, ...origin, uses, tests, file_count: fileCount } }
  }
  const top = describe(root)
  top.row.file_count += ground.installation.length
  const below = parts.map(describe)

  const searched = new Set([...ids.keys()].flatMap((folder) => [...foldersAbove(folder), folder]))
  const test_commands = [...searched].flatMap((folder) =>
    testCommandsIn(repository, folder).map((seen) => ({ module: idAt(folder), ...seen })),
  )
  noteUnbindable(repository, await tree.tracked())
  const modules = [top, ...below].map(({ row }) => row)
  return {
    root: top.planned,
    descendants: below.map(({ planned }) => planned),
    report: { modules, test_commands, notes: repository.notes },
  }
}

function projectName(root: string, packages: Package[]): string {
  const declared = packages.find(({ folder, name }) => folder === '' && name)?.name
  return titleOf(unscoped(declared ?? '')) || titleOf(basename(root)) || 'Project'
}

/** One part for each folder below the root, in the order of their paths. */
function partsOf(repository: Repository, packages: Package[]): Part[] {
  const byFolder = groupBy(packages, ({ folder }) => folder)
  byFolder.delete('')
  return [
    ...[...byFolder.values()].flatMap(mainPackage),
    ...sourceFolders(repository, new Set(byFolder.keys())),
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

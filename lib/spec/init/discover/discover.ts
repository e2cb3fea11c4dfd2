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
import { listed, singleSpaced } from '../../../base/text/text.ts'
import { ECOSYSTEMS } from '../../repository/ecosystems/all.ts'
import { findPackages, type Package } from '../../repository/packages.ts'
import { Repository } from '../../repository/repository.ts'
import type { Plan, ProjectFiles } from '../plan/plan.ts'
import { ROOT_MODULE } from '../plan/plan.ts'
import { findImportGroups } from './import-groups.ts'
import { type ImportGraph, readImportGraph } from './imports.ts'
import { createModulePlanner, type NamedUnit } from './modules.ts'
import { nameUnits, titleOf, unscoped } from './names.ts'
import { findSourceFolders } from './source-folders.ts'
import { chooseSpecPaths } from './spec-paths.ts'
import { type Unit, UnitTree } from './units.ts'

/** Plans a Module for each package that the repository declares, and each main source folder. */
export async function planDiscovered(project: ProjectFiles, name: string): Promise<Plan> {
  const { tree } = project
  const repository = new Repository(tree.prefetchListing(), project.files)
  const packages = ECOSYSTEMS.flatMap((ecosystem) => findPackages(repository, ecosystem))
  const imports = await readImportGraph(tree, repository.files)
  const title = singleSpaced(name) || projectName(tree.root, packages)
  const units = nameUnits(findUnits(repository, packages, imports), title)
  const root = { id: ROOT_MODULE, title, name: title, folder: '', kind: 'root', declaredBy: null }
  const all = [root, ...units]
  const unitTree = new UnitTree<NamedUnit>(root, units)
  const ids = all.map(({ id }) => id)
  const { entryOf, glossary } = await chooseSpecPaths(project, repository, ids)

  const describe = createModulePlanner({ repository, packages, imports, unitTree }, entryOf)
  const top = describe(root)
  top.row.file_count += project.installation.length
  const below = units.map(describe)
  const modules = [top, ...below].map(({ row }) => row)

  const searched = new Set(all.flatMap(({ folder }) => [...foldersAbove(folder), folder]))
  const test_commands = [...searched].flatMap((folder) =>
    commandsIn(repository, folder, 'test').map(({ command, seenIn }) => ({
      module: unitTree.ownerOf(folder).id,
      command,
      cwd: folder || '.',
      seen_in: seenIn,
    })),
  )
  noteUnbindable(repository, await tree.tracked())
  noteSecrets(repository, project.secrets)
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

/** The units below the root, sorted by path. */
function findUnits(repository: Repository, packages: Package[], imports: ImportGraph): Unit[] {
  const byFolder = groupBy(packages, ({ folder }) => folder)
  byFolder.delete('')
  const folders = findSourceFolders(repository, new Set(byFolder.keys()))
  return [
    ...[...byFolder.values()].flatMap(mainPackage),
    ...folders,
    ...findImportGroups(repository, imports, new Set(folders.map(({ head }) => head))),
  ].sort((left, right) => compareBytes(withoutSlash(left.folder), withoutSlash(right.folder)))
}

/**
 * Of several packages in one folder, picks the one named like the folder: a gem, not the scripts that
 * it ships.
 */
function mainPackage(sharing: Package[]): Package[] {
  const namesake = sharing.find(({ name, folder }) => unscoped(name) === nameOf(folder))
  return namesake ? [namesake] : sharing.slice(0, 1)
}

function noteUnbindable(repository: Repository, tracked: string[]): void {
  for (const path of tracked) {
    const problem = pathProblem(path)
    if (problem && !needsNoModule(path)) {
      repository.addNote(path, `no Module can bind a path that ${problem}; rename the file`)
    }
  }
}

function noteSecrets(repository: Repository, secrets: string[]): void {
  const [first] = secrets
  if (first === undefined) return
  const remedy = 'if a worker needs one, run: concorde module bind ID PATH'
  repository.addNote(first, `no Module binds what looks secret: ${listed(secrets, 3)}; ${remedy}`)
}

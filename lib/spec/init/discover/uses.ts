import { append, groupBy } from '../../../base/collections.ts'
import { foldersAbove } from '../../../base/files/paths.ts'
import { Ownership, type PathBinding } from '../../../base/ownership/ownership.ts'
import { listed } from '../../../base/text/text.ts'
import { BINDING_KEYS } from '../../load/model.ts'
import type { Package } from '../../repository/packages.ts'
import type { Repository } from '../../repository/repository.ts'
import { type PlannedModule, ROOT_MODULE } from '../plan/plan.ts'
import type { ImportGraph } from './imports.ts'

/** For the folder of each package, the folders of the packages that its manifests depend on. */
export function findPackageDependencies(
  repository: Repository,
  packages: Package[],
): Map<string, string[]> {
  const keyOf = ({ ecosystem }: Package, name: string) =>
    `${ecosystem.kind} ${ecosystem.canonical?.(name) ?? name}`
  const byName = groupBy(packages, (each) => keyOf(each, each.name))
  const folders = new Set(packages.map(({ folder }) => folder))

  const folderNamed = (user: Package, name: string) => {
    const namesakes = (byName.get(keyOf(user, name)) ?? []).filter((each) => each !== user)
    const nearest = nearestTo(user, namesakes)
    if (nearest.length <= 1) return nearest[0]
    const message = `no "uses" for ${name}, since several packages have that name: ${listed(nearest)}`
    repository.addNote(user.manifest, message)
    return undefined
  }

  const providers = new Map<string, string[]>()
  for (const user of packages) {
    for (const need of user.needs) {
      const folder = 'folder' in need ? need.folder : folderNamed(user, need.name)
      if (folder !== undefined && folder !== user.folder && folders.has(folder)) {
        append(providers, user.folder, folder)
      }
    }
  }
  return providers
}

/** The folders of those `candidates` that share the longest path with `user`. */
function nearestTo(user: Package, candidates: Package[]): string[] {
  const folders = candidates.map(({ folder }) => folder)
  const shared = [user.folder, ...foldersAbove(user.folder)].find((above) =>
    folders.some((folder) => folder.startsWith(above)),
  )
  return folders.filter((folder) => folder.startsWith(shared ?? ''))
}

/** The Module that each of `files` will have once `modules` are written. */
export function predictOwners(
  modules: Map<string, Pick<PlannedModule, 'files' | 'tests' | 'documentation'>>,
  files: string[],
): Map<string, string> {
  const bindings = [...modules].flatMap(([id, { files, tests, documentation }]) =>
    [files, tests, documentation].flatMap((lists) =>
      (['entry', 'pattern', 'tree'] as const).flatMap((kind) =>
        (lists?.[BINDING_KEYS[kind]] ?? []).map(
          (path): PathBinding => ({ kind, path, module: id }),
        ),
      ),
    ),
  )
  const ownership = new Ownership(bindings)
  return new Map(files.map((path) => [path, ownership.of(path)[0]?.module ?? ROOT_MODULE]))
}

/** For each Module, the others whose files it imports. */
export function importedModules(imports: ImportGraph, owners: Map<string, string>) {
  const imported = new Map<string | undefined, Set<string>>()
  for (const [from, targets] of imports) {
    const user = owners.get(from)
    const providers = imported.get(user) ?? new Set()
    for (const provider of targets.flatMap((path) => owners.get(path) ?? [])) {
      if (provider !== user) providers.add(provider)
    }
    imported.set(user, providers)
  }
  return imported
}

import { append, groupBy } from '../../../base/collections.ts'
import { foldersAbove } from '../../../base/paths.ts'
import { listed } from '../../../base/text.ts'
import type { Package } from './packages.ts'
import type { Repository } from './repository.ts'

/** For the folder of each package, the folders of the packages that its manifests depend on. */
export function providersOf(repository: Repository, packages: Package[]): Map<string, string[]> {
  const keyOf = ({ ecosystem }: Package, name: string) =>
    `${ecosystem.kind} ${ecosystem.canonical?.(name) ?? name}`
  const byName = groupBy(packages, (each) => keyOf(each, each.name))
  const folders = new Set(packages.map(({ folder }) => folder))

  const folderNamed = (user: Package, name: string) => {
    const namesakes = (byName.get(keyOf(user, name)) ?? []).filter((each) => each !== user)
    const nearest = nearestTo(user, namesakes)
    if (nearest.length <= 1) return nearest[0]
    const message = `no "uses" for ${name}, since several packages have that name: ${listed(nearest)}`
    repository.note(user.manifest, message)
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

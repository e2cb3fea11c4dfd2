import { foldersAbove, parentOf } from '../../../base/files/paths.ts'
import { type Ecosystem, folderAt } from '../ecosystem.ts'
import { field, pairsAt, textAt, textsAt } from '../fields.ts'
import { isInSamples } from '../folder-names.ts'
import type { Repository } from '../repository.ts'

export interface CargoDependency {
  /** Its key in the manifest. */
  key: string
  /** The package's own name. It differs from the key if the dependency is renamed. */
  name: string
  /** Undefined if it comes from a registry or from Git, even if a member has its name. */
  folder: string | undefined
}

const DEPENDENCIES = /^(?:(?:dev|build)[-_])?dependencies$/

export const cargo: Ecosystem = {
  kind: 'cargo',
  manifest: /(?:^|\/)Cargo\.toml$/,

  read(repository, path) {
    const manifest = repository.readData(path, 'toml')
    if (!manifest) return undefined
    const needs = listCargoDependencies(repository, path).flatMap(({ folder }) =>
      folder === undefined ? [] : { folder },
    )
    return { name: textAt(manifest, 'package', 'name'), needs }
  },

  workspaces: (repository) =>
    repository
      .filesNamed('Cargo.toml')
      .filter((path) => !isInSamples(path))
      .map((path) => {
        const workspace = field(repository.readData(path, 'toml'), 'workspace')
        const excluded = textsAt(workspace, 'exclude').map((folder) => `${folder}/**`)
        return { path, members: textsAt(workspace, 'members'), excluded }
      }),
}

/** The dependencies of every kind and platform, with what the workspace supplies or patches. */
export function listCargoDependencies(repository: Repository, path: string): CargoDependency[] {
  const manifest = repository.readData(path, 'toml')
  const rootPath = findCargoWorkspace(repository, path)
  const root = repository.readData(rootPath, 'toml')
  const patches = pairsAt(root, 'patch')
    .flatMap(([, table]) => pairsAt(table))
    .map(([key, source]) => readDependency(rootPath, key, source))
  return [manifest, ...pairsAt(manifest, 'target').map(([, target]) => target)]
    .flatMap((target) => pairsAt(target).filter(([key]) => DEPENDENCIES.test(key)))
    .flatMap(([, table]) => pairsAt(table))
    .map(([key, source]) => {
      const { name, folder } = field(source, 'workspace')
        ? readDependency(rootPath, key, field(root, 'workspace', 'dependencies', key))
        : readDependency(path, key, source)
      return { key, name, folder: folder ?? patches.find((it) => it.name === name)?.folder }
    })
}

/** The manifest of the package's workspace, or its own if it is in none. */
export function findCargoWorkspace(repository: Repository, path: string): string {
  const named = textAt(repository.readData(path, 'toml'), 'package', 'workspace')
  const folders = named ? [folderAt(parentOf(path), named)] : [...foldersAbove(path), '']
  const isRoot = (manifest: string) => field(repository.readData(manifest, 'toml'), 'workspace')
  return folders.map((folder) => `${folder}Cargo.toml`).find(isRoot) ?? path
}

function readDependency(manifest: string, key: string, source: unknown): CargoDependency {
  // An empty path is the manifest's own folder.
  const path = field(source, 'path')
  const folder =
    typeof path === 'string' ? folderAt(parentOf(manifest), path.replaceAll('\\', '/')) : undefined
  return { key, name: textAt(source, 'package') ?? key, folder }
}

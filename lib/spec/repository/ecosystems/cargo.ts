import { foldersAbove, parentOf } from '../../../base/files/paths.ts'
import { type Ecosystem, folderAt, type PackageDependency } from '../ecosystem.ts'
import { field, pairsAt, textAt, textsAt } from '../fields.ts'
import { isInSamples } from '../folder-names.ts'
import type { Repository } from '../repository.ts'

const DEPENDENCIES = ['dependencies', 'dev-dependencies', 'build-dependencies']

export const cargo: Ecosystem = {
  kind: 'cargo',
  manifest: /(?:^|\/)Cargo\.toml$/,

  read(repository, path) {
    const manifest = repository.readData(path, 'toml')
    if (!manifest) return undefined
    const targets = [manifest, ...pairsAt(manifest, 'target').map(([, target]) => target)]
    const needs = targets
      .flatMap((target) => DEPENDENCIES.flatMap((key) => pairsAt(target, key)))
      .flatMap(([name, source]) =>
        field(source, 'workspace') ? inherited(repository, path, name) : byPath(path, source),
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

/** A dependency without a path comes from a registry, even if a member has its name. */
function byPath(manifest: string, source: unknown): PackageDependency[] {
  const path = textAt(source, 'path')
  return path ? [{ folder: folderAt(parentOf(manifest), path) }] : []
}

function inherited(repository: Repository, member: string, name: string): PackageDependency[] {
  const workspaceIn = (path: string) => field(repository.readData(path, 'toml'), 'workspace')
  const root = [...foldersAbove(member), '']
    .map((folder) => `${folder}Cargo.toml`)
    .find(workspaceIn)
  return root ? byPath(root, field(workspaceIn(root), 'dependencies', name)) : []
}

import { parentOf } from '../../../base/files/paths.ts'
import { type Ecosystem, folderAt, type PackageDependency } from '../ecosystem.ts'
import { pairsAt, textAt, textsAt } from '../fields.ts'
import { isInSamples } from '../folder-names.ts'

const MEMBER_LISTS = [
  { name: 'pnpm-workspace.yaml', format: 'yaml', keys: ['packages'] },
  { name: 'package.json', format: 'json', keys: ['workspaces'] },
  { name: 'package.json', format: 'json', keys: ['workspaces', 'packages'] },
  { name: 'lerna.json', format: 'json', keys: ['packages'] },
] as const

export const DEPENDENCIES = [
  'dependencies',
  'devDependencies',
  'peerDependencies',
  'optionalDependencies',
]
const BY_PATH = /^(?:file:|link:|portal:|(?:workspace:)?(?=\.\.?\/))(.+)/
const BY_ALIAS = /^workspace:(@?[^@]+)@/
const FROM_REGISTRY = /^npm:/

/** Also pnpm, Yarn, Bun and Lerna, which share its manifest. */
export const npm: Ecosystem = {
  kind: 'npm',
  manifest: /(?:^|\/)package\.json$/,

  read(repository, path) {
    const manifest = repository.readData(path, 'json')
    if (!manifest) return undefined
    const needs = DEPENDENCIES.flatMap((key) => pairsAt(manifest, key)).flatMap(
      ([name, range]) => parseDependency(parentOf(path), name, textAt(range) ?? '') ?? [],
    )
    return { name: textAt(manifest, 'name'), needs }
  },

  workspaces: (repository) =>
    MEMBER_LISTS.flatMap(({ name, format, keys }) =>
      repository
        .filesNamed(name)
        .filter((path) => !isInSamples(path))
        .map((path) => {
          const data = repository.readData(path, format)
          if (textAt(data, ...keys)) {
            repository.addNote(path, `"${keys.join('.')}" is skipped, since it is not a list`)
          }
          const globs = textsAt(data, ...keys)
          return {
            path,
            members: globs.filter((glob) => !glob.startsWith('!')),
            excluded: globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)),
          }
        }),
    ),
}

/** The package that a version range points at, unless it says that it is a third party's. */
export function parseDependency(
  folder: string,
  name: string,
  range: string,
): PackageDependency | undefined {
  const path = BY_PATH.exec(range)?.[1]
  if (path) return { folder: folderAt(folder, path) }
  return FROM_REGISTRY.test(range) ? undefined : { name: BY_ALIAS.exec(range)?.[1] ?? name }
}

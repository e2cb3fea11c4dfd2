import { type Package as Manifest, resolve } from 'resolve.exports'
import { groupBy } from '../../../base/collections.ts'
import { DEPENDENCIES, npm, parseDependency } from '../../repository/ecosystems/npm.ts'
import { field, textAt } from '../../repository/fields.ts'
import { findPackages } from '../../repository/packages.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { firstOf, memoize, pathFrom, upwardsFrom } from '../codebase/lookup.ts'

/** Any of these conditions may lead to a tracked file. Those that usually name sources come first. */
const CONDITIONS = [
  ['source', 'development'],
  ['import', 'node'],
  ['require', 'node'],
  ['types', 'import', 'require'],
  ['browser', 'import', 'require'],
]
const ENTRY_FIELDS = ['source', 'module', 'main', 'types', 'typings']

export function splitSpecifier(specifier: string): { name: string; subpath: string } {
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/')
  return { name, subpath: `.${specifier.slice(name.length)}` }
}

/** The project's own npm packages, each known by its folder. */
export class Packages {
  readonly #codebase: Codebase
  readonly #byName: Map<string, { folder: string }[]>

  constructor(codebase: Codebase) {
    this.#codebase = codebase
    const named = findPackages(codebase, npm).filter(({ folder }) => this.#text(folder, 'name'))
    this.#byName = groupBy(named, ({ name }) => name)
  }

  /** The folders from `folder` upwards that hold a package.json. */
  readonly packageFoldersAbove = memoize((folder) =>
    upwardsFrom(folder).filter((above) => this.#codebase.has(`${above}package.json`)),
  )

  /** The version range with which code in `folder` depends on `name`, and the package that declares it. */
  dependency(folder: string, name: string) {
    return firstOf(this.packageFoldersAbove(folder), (home) => {
      const range = firstOf(DEPENDENCIES, (key) => this.#text(home, key, name))
      return range === undefined ? undefined : { home, range }
    })
  }

  /** The package that code in `folder` means by `name`, unless it is a third party's. */
  folderOf(folder: string, name: string): string | undefined {
    const { home = '', range = '' } = this.dependency(folder, name) ?? {}
    const need = parseDependency(home, name, range)
    if (!need) return undefined
    if ('folder' in need)
      return this.packageFoldersAbove(need.folder).find((each) => each === need.folder)
    const namesakes = this.#byName.get(need.name) ?? []
    const nearest = firstOf(upwardsFrom(folder), (above) =>
      namesakes.find((each) => each.folder.startsWith(above)),
    )
    return (
      nearest?.folder ??
      this.packageFoldersAbove(folder).find((own) => this.#text(own, 'name') === name)
    )
  }

  /** The paths that `subpath` of a package may mean, the likeliest first. */
  entriesOf(home: string, subpath: string): string[] {
    const fields = subpath === '.' ? ENTRY_FIELDS.flatMap((key) => this.#text(home, key) ?? []) : []
    return [...this.resolveExportMap(home, subpath), ...fields, subpath].map((path) =>
      pathFrom(home, path),
    )
  }

  /** What `exports` gives for `./subpath`, or `imports` for `#name`, under any usual condition. */
  resolveExportMap(home: string, entry: string): string[] {
    const manifest = this.#manifest(home) as Manifest
    const targets = CONDITIONS.flatMap((conditions) => {
      try {
        return resolve(manifest, entry, { conditions, unsafe: true }) ?? []
      } catch {
        // It throws when the map has nothing for these conditions.
        return []
      }
    })
    return [...new Set(targets)]
  }

  #manifest(home: string): unknown {
    return this.#codebase.readData(`${home}package.json`, 'json')
  }

  #text(home: string, ...keys: string[]): string | undefined {
    return textAt(field(this.#manifest(home), ...keys))
  }
}

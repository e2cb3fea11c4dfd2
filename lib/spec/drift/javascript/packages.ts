import { resolve } from 'resolve.exports'
import satisfies from 'semver/functions/satisfies.js'
import validRange from 'semver/ranges/valid.js'
import { groupBy } from '../../../base/collections.ts'
import { parentOf } from '../../../base/files/paths.ts'
import { DEPENDENCIES, npm, parseDependency } from '../../repository/ecosystems/npm.ts'
import { field, pairsAt, textAt } from '../../repository/fields.ts'
import { isAuxiliary } from '../../repository/folder-names.ts'
import { membersOf } from '../../repository/packages.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { findFixtureFolder } from '../codebase/fixtures.ts'
import { firstOf, memoize, pathFrom, upwardsFrom } from '../codebase/lookup.ts'
import { pickPattern } from './aliases.ts'

const ENTRY_FIELDS = ['source', 'svelte', 'module', 'main', 'types', 'typings', 'browser']
const STYLE_FIELDS = ['sass', 'style']

/** Where a workspace's root says that a name means something else than each package asks for. */
const OVERRIDES = [['resolutions'], ['overrides'], ['pnpm', 'overrides']]
const TARBALL = /\.(?:tgz|tar(?:\.gz)?)\/$/

export function splitSpecifier(specifier: string): { name: string; subpath: string } {
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/')
  return { name, subpath: `.${specifier.slice(name.length)}` }
}

/** The project's own npm packages, each known by its folder. */
export class Packages {
  readonly #codebase: Codebase

  constructor(codebase: Codebase) {
    this.#codebase = codebase
  }

  /** The folders from `folder` upwards that hold a package.json. */
  readonly packageFoldersAbove = memoize((folder) =>
    upwardsFrom(folder).filter((above) => this.#codebase.has(`${above}package.json`)),
  )

  /** The version range with which code in `folder` depends on `name`, and the package that declares it. */
  dependency(folder: string, name: string) {
    return firstOf(this.packageFoldersAbove(folder), (home) => {
      const range = firstOf(DEPENDENCIES, (key) => {
        const value = field(this.#manifest(home), key, name)
        return typeof value === 'string' ? value : undefined
      })
      return range === undefined ? undefined : { home, range }
    })
  }

  /** The folder of the package that code in `folder` means by `name`, unless it is a third party's. */
  folderOf(folder: string, name: string): string | undefined {
    const homes = this.packageFoldersAbove(folder)
    const own = homes.find((home) => this.#text(home, 'name') === name)
    if (own !== undefined && own === homes[0] && field(this.#manifest(own), 'exports')) return own

    const { home = '', range = '' } =
      this.#override(homes, name) ?? this.dependency(folder, name) ?? {}
    const need = parseDependency(home, name, range)
    if (!need) return undefined
    if ('folder' in need) {
      return need.folder.startsWith('../') || TARBALL.test(need.folder) ? undefined : need.folder
    }
    const isLinked = range.startsWith('workspace:')
    const wanted = range.startsWith('catalog:') ? this.#rangeInCatalog(home, name, range) : range
    const namesakes =
      this.#named('members').get(need.name) ?? (isLinked && this.#named('all').get(need.name))
    const fitting = [...(namesakes || []), ...(own === undefined ? [] : [own])].filter(
      (each) => isLinked || this.#fits(each, wanted),
    )
    return firstOf(upwardsFrom(folder), (above) => fitting.find((each) => each.startsWith(above)))
  }

  /** The manifests of all packages with that name, whether or not a workspace lists them. */
  manifestsNamed(name: string): string[] {
    return (this.#named('all').get(name) ?? []).map((home) => `${home}package.json`)
  }

  /** The paths that `subpath` of a package may mean, the likeliest first. */
  entriesOf(home: string, subpath: string, conditions: string[]): string[] {
    const keys = [
      ...(conditions.includes('style') ? STYLE_FIELDS : []),
      ...(conditions.includes('types') ? ['types', 'typings'] : []),
      ...ENTRY_FIELDS,
    ]
    const fields = subpath === '.' ? keys.flatMap((key) => this.#text(home, key) ?? []) : []
    const mapped = this.resolveExportMap(home, subpath, conditions)
    return [...mapped, ...fields, subpath].map((path) => pathFrom(home, path))
  }

  /**
   * What `exports` gives for `./subpath`, or `imports` for `#name`: first under `conditions`, then under
   * any other, since only one of them may name a file that needs no build.
   */
  resolveExportMap(home: string, entry: string, conditions: string[]): string[] {
    const map = field(this.#manifest(home), entry.startsWith('#') ? 'imports' : 'exports')
    const entries = pairsAt(map).filter(([key]) => /^[.#]/.test(key))
    // The library would pick the longest key, and read it as a regular expression.
    const picked = pickPattern(
      (entries.length > 0 ? entries : [['.', map] as const]).map(([key, value]) => ({
        pattern: key.endsWith('/') ? `${key}*` : key,
        value,
      })),
      entry,
    )
    if (!picked) return []
    const {
      entry: { value },
      middle,
    } = picked
    let targets: string[] = []
    try {
      const manifest = { name: '', exports: { '.': value as string } }
      targets = [...(resolve(manifest, '.', { conditions, unsafe: true }) ?? [])]
    } catch {
      // It throws when the map has nothing for these conditions.
    }
    return [...new Set([...targets, ...textsBelow(value)])].map((target) =>
      target.replace(/\/$/, '/*').replaceAll('*', () => middle),
    )
  }

  /** The folders of the packages by name: `all` but fixtures, or the `members` that a package manager would link. */
  readonly #named = memoize((which) => {
    const codebase = this.#codebase
    const workspaces = (npm.workspaces?.(codebase) ?? [])
      .filter(({ members }) => members.length > 0)
      .map((workspace) => membersOf(workspace, codebase))
    const byRoot = groupBy(workspaces, ({ root }) => root)
    const isMember = (folder: string) => {
      const around = upwardsFrom(folder).flatMap((above) => byRoot.get(above) ?? [])
      const lister = around.find(({ lists }) => lists(folder))
      if (lister?.listsClosely(folder)) return true
      return !isAuxiliary(folder) && (lister || byRoot.has(folder) || around.length === 0)
    }
    const folders = codebase.filesNamed('package.json').map(parentOf)
    return groupBy(
      folders.filter(which === 'all' ? (it) => !findFixtureFolder(it) : isMember),
      (it) => this.#text(it, 'name'),
    )
  })

  /** A package manager takes a version that the local package does not have from the registry, or from a URL. */
  #fits(home: string, range: string): boolean {
    if (range === '' || range === '*') return true
    const version = this.#text(home, 'version')
    if (!validRange(range, { loose: true })) return false
    return (
      version === undefined || satisfies(version, range, { loose: true, includePrerelease: true })
    )
  }

  #override(homes: string[], name: string) {
    return firstOf(homes.toReversed(), (home) => {
      const range =
        firstOf(OVERRIDES, (keys) => this.#text(home, ...keys, name)) ??
        textAt(this.#pnpmSettings(home), 'overrides', name)
      return range && /^(?:workspace|link|portal|file):/.test(range) ? { home, range } : undefined
    })
  }

  #rangeInCatalog(home: string, name: string, range: string): string {
    const catalog = range.slice('catalog:'.length).trim() || 'default'
    const holders = upwardsFrom(home).flatMap((above) => [
      this.#pnpmSettings(above),
      field(this.#manifest(above), 'workspaces'),
      this.#manifest(above),
    ])
    const found = firstOf(
      holders,
      (holder) =>
        textAt(holder, 'catalogs', catalog, name) ??
        (catalog === 'default' ? textAt(holder, 'catalog', name) : undefined),
    )
    return found === undefined || found.startsWith('workspace:') ? '*' : found
  }

  #pnpmSettings(folder: string): unknown {
    return this.#codebase.readData(`${folder}pnpm-workspace.yaml`, 'yaml')
  }

  #manifest(home: string): unknown {
    return this.#codebase.readData(`${home}package.json`, 'json')
  }

  #text(home: string, ...keys: string[]): string | undefined {
    return textAt(field(this.#manifest(home), ...keys))
  }
}

function textsBelow(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value]
  if (typeof value !== 'object' || value === null || depth > 10) return []
  return Object.values(value).flatMap((inner) => textsBelow(inner, depth + 1))
}

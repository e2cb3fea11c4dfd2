import { isBuiltin } from 'node:module'
import { parentOf } from '../../../base/files/paths.ts'
import { folderAt } from '../../repository/ecosystem.ts'
import { type Codebase, IN_NODE_MODULES } from '../codebase/codebase.ts'
import { type Target, targetOfPath } from '../codebase/imports.ts'
import { firstOf, memoize, pathFrom } from '../codebase/lookup.ts'
import { aliasFor, pathsInRootDirs } from './aliases.ts'
import { possibleSourcesOf } from './build-output.ts'
import { findImportedFile } from './find-file.ts'
import { Packages, splitSpecifier } from './packages.ts'
import { type MissingBase, Tsconfigs } from './tsconfig.ts'

const RELATIVE = /^\.\.?(?:\/|$)/
/** Also a URL, and a bundler's `virtual:name`. `@/x` and `~/x` are aliases that no registry has. */
const PACKAGE_NAME = /^(?:@[\w.-]+\/)?\w/
const WITH_SCHEME = /^[a-z]+:/
/** A bundler's `loader!./file` and `./file?raw`. */
const DECORATION = /^.*!|\?.*$/g

/** Follows a specifier as TypeScript and Node do, but to sources, with nothing installed or built. */
export class Resolver {
  readonly #codebase: Codebase
  readonly #packages: Packages
  readonly #tsconfigs: Tsconfigs

  constructor(codebase: Codebase) {
    this.#codebase = codebase
    this.#packages = new Packages(codebase)
    this.#tsconfigs = new Tsconfigs(codebase, this.#packages)
  }

  resolve(folder: string, written: string): Target {
    const specifier = written.replace(DECORATION, '')
    if (RELATIVE.test(specifier)) return this.#resolveRelative(folder, pathFrom(folder, specifier))
    const target = this.#resolveName(folder, specifier)
    const missing = typeof target === 'string' && this.#findBaseThatMayDefine(folder, specifier)
    if (!missing) return target
    this.#codebase.missingBases.set(missing.extendedBy, missing.name)
    return 'not_installed'
  }

  /** A tsconfig's base that is not here may make an alias of any name that is not a dependency's. */
  #findBaseThatMayDefine(folder: string, specifier: string): MissingBase | undefined {
    const mayBeBelowBaseUrl = () =>
      this.#codebase.files.some((path) =>
        `/${path}`.includes(`/${specifier.replace(/\.\w+$/, '')}`),
      )
    const missing = firstOf(
      this.#tsconfigs.optionsIn(folder),
      ({ unknown }) =>
        unknown.paths ?? (unknown.baseUrl && mayBeBelowBaseUrl() ? unknown.baseUrl : undefined),
    )
    if (!missing || isBuiltin(specifier) || WITH_SCHEME.test(specifier)) return undefined
    const { name } = splitSpecifier(specifier)
    const types = `@types/${name.replace(/^@(.*)\//, '$1__')}`
    const isDependency = [name, types].some((each) => this.#packages.dependency(folder, each))
    return isDependency ? undefined : missing
  }

  #resolveName(folder: string, specifier: string): Target {
    const configs = this.#tsconfigs.optionsIn(folder)
    const aliases = configs.flatMap((options) => aliasFor(options, specifier) ?? [])
    const places = [
      ...aliases.flatMap(({ targets }) => targets),
      ...configs.flatMap(({ baseUrl }) => (baseUrl === undefined ? [] : baseUrl + specifier)),
    ]
    const path = firstOf(places, this.#sourceAt)
    if (path) return { path }
    if (specifier.startsWith('#')) return this.#resolveSubpathImport(folder, specifier)

    const target = this.#resolvePackage(folder, specifier)
    // A catch-all alias, or one that shares its prefix with a dependency, matches third parties too.
    const isMeantAsOurs =
      aliases.some(({ prefix, targets }) => prefix && !IN_NODE_MODULES.test(targets.join('/'))) &&
      !this.#packages.dependency(folder, splitSpecifier(specifier).name)
    return target === 'external' && isMeantAsOurs ? 'not_found' : target
  }

  #resolveRelative(folder: string, path: string): Target {
    if (path.startsWith('../') || IN_NODE_MODULES.test(path)) return 'external'
    const merged = () =>
      this.#tsconfigs.optionsIn(folder).flatMap((it) => pathsInRootDirs(it, path))
    return targetOfPath(
      this.#sourceAt(path) ?? this.#mainOf(folderAt(path, '')) ?? firstOf(merged(), this.#sourceAt),
    )
  }

  #resolveSubpathImport(folder: string, specifier: string): Target {
    const [home] = this.#packages.packageFoldersAbove(folder)
    if (home === undefined) return 'not_found'
    const targets = this.#packages
      .resolveExportMap(home, specifier)
      .map((to) =>
        RELATIVE.test(to)
          ? this.#resolveRelative(home, pathFrom(home, to))
          : this.#resolvePackage(home, to),
      )
    return targets.find((target) => typeof target === 'object') ?? targets[0] ?? 'not_found'
  }

  #resolvePackage(folder: string, specifier: string): Target {
    if (!PACKAGE_NAME.test(specifier)) return 'not_found'
    const { name, subpath } = splitSpecifier(specifier)
    const home = isBuiltin(specifier) ? undefined : this.#packages.folderOf(folder, name)
    return home === undefined ? 'external' : targetOfPath(this.#entriesIn(home)(subpath))
  }

  #mainOf(folder: string): string | undefined {
    return this.#codebase.has(`${folder}package.json`) ? this.#entriesIn(folder)('.') : undefined
  }

  readonly #entriesIn = memoize((home) =>
    memoize((subpath) => {
      const places = [...this.#packages.entriesOf(home, subpath), pathFrom(`${home}src/`, subpath)]
      return firstOf(places, this.#sourceAt) ?? this.#manifestIfOneModule(home)
    }),
  )

  /**
   * If a package has only one Module, an import of it leads to that Module even when the source file is
   * unknown.
   */
  #manifestIfOneModule(home: string): string | undefined {
    const manifest = `${home}package.json`
    const owners = this.#codebase.ownersOf(manifest)
    const isUndivided = this.#codebase
      .filesBelow(home)
      .every((path) => this.#codebase.ownersOf(path).every((owner) => owners.includes(owner)))
    return isUndivided ? manifest : undefined
  }

  /** Build output has no Module even if it is committed, so its source file is preferred. */
  readonly #sourceAt = memoize((path): string | undefined => {
    const file = findImportedFile(this.#codebase, path)
    if (file && this.#codebase.isBound(file)) return file
    const source = firstOf(this.#packages.packageFoldersAbove(parentOf(path)), (home) => {
      const places = possibleSourcesOf(home, path, this.#tsconfigs.optionsIn(home))
      return firstOf(places, (place) => findImportedFile(this.#codebase, place))
    })
    return source ?? file
  })
}

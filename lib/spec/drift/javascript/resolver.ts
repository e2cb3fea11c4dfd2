import { isBuiltin } from 'node:module'
import { parentOf } from '../../../base/files/paths.ts'
import { folderAt } from '../../repository/ecosystem.ts'
import { type Codebase, IN_NODE_MODULES } from '../codebase/codebase.ts'
import { findFixtureFolder } from '../codebase/fixtures.ts'
import type { Resolution } from '../codebase/imports.ts'
import { readerNameOf } from '../codebase/languages.ts'
import { firstOf, memoize, pathFrom } from '../codebase/lookup.ts'
import { NameIndex } from '../codebase/name-index.ts'
import { applyAliases } from './aliases.ts'
import { possibleSourcesOf } from './build-output.ts'
import { listBundlerAliases, VIRTUAL_MODULE } from './bundler-aliases.ts'
import { findScript, findStylesheet } from './find-file.ts'
import { Packages, splitSpecifier } from './packages.ts'
import { type Options, Tsconfigs } from './tsconfig.ts'

export const RELATIVE = /^\.\.?(?:\/|$)/
/** `@/x` and `~/x` are aliases that no registry has. */
const PACKAGE_NAME = /^(?:@[\w.-]+\/)?\w/
/** A URL, or a bundler's `virtual:name`. */
const WITH_SCHEME = /^[a-z][\w+-]*:|^\/\//
const ENDING = /(?:\/index)?(?:\.d)?\.\w+$/

/** The conditions of `exports` for each way to import. Those that usually name sources are always on. */
const CONDITIONS = {
  import: ['import', 'node'],
  require: ['require', 'node'],
  types: ['types', 'import'],
  stylesheet: ['sass', 'style'],
}

/** Where an import is written, and how. */
export interface Importer {
  folder: string
  configs: Options[]
  kind: keyof typeof CONDITIONS
}

/** Follows a specifier as TypeScript, Node and bundlers do, but to sources, with nothing installed or built. */
export class Resolver {
  readonly #codebase: Codebase
  readonly #packages: Packages
  readonly tsconfigs: Tsconfigs
  #names: NameIndex | undefined

  constructor(codebase: Codebase) {
    this.#codebase = codebase
    this.#packages = new Packages(codebase)
    this.tsconfigs = new Tsconfigs(codebase, this.#packages)
  }

  resolve(importer: Importer, specifier: string): Resolution {
    const { folder, kind } = importer
    if (RELATIVE.test(specifier)) return this.#resolvePath(importer, pathFrom(folder, specifier))
    const isStyle = kind === 'stylesheet'
    // In a stylesheet a bare name is a relative path first, and `~name` is a package.
    const beside =
      isStyle &&
      !specifier.startsWith('/') &&
      findStylesheet(this.#codebase, pathFrom(folder, specifier))
    if (beside) return { target: { path: beside } }
    return this.#resolveName(
      importer,
      isStyle ? specifier.replace(/^pkg:|^~(?=[@\w])/, '') : specifier,
    )
  }

  /** The project paths that a specifier may stand for, without looking for a file there. */
  listPlaces(importer: Importer, specifier: string): string[] {
    const { folder, configs } = importer
    if (RELATIVE.test(specifier)) return [pathFrom(folder, specifier)]
    const [home = ''] = this.#packages.packageFoldersAbove(folder)
    // To Vite, `/x` starts at the package.
    const roots = specifier.startsWith('/')
      ? [home, `${home}public/`]
      : configs.flatMap(({ baseUrl }) => baseUrl ?? [])
    return [
      ...this.#listAliased(importer, specifier),
      ...roots.map((root) => pathFrom(root, specifier.replace(/^\/+/, ''))),
    ]
  }

  #listAliased({ folder, configs }: Importer, specifier: string): string[] {
    const homes = this.#packages.packageFoldersAbove(folder)
    const tables = [...configs.map(({ paths }) => paths), ...homes.map(this.#bundlerAliasesIn)]
    return tables.flatMap((aliases) => applyAliases(aliases, specifier)?.targets ?? [])
  }

  #resolveName(importer: Importer, specifier: string): Resolution {
    const { folder } = importer
    const places = this.listPlaces(importer, specifier)
    const path = firstOf(
      places,
      (place) => this.#sourceAt(importer, place) ?? this.#mainAt(importer, place),
    )
    if (path) return { target: { path } }
    const mapped = specifier.startsWith('#') && this.#resolveSubpathImport(importer, specifier)
    if (mapped) return mapped

    const { name, subpath } = splitSpecifier(specifier)
    if (isBuiltin(specifier))
      return { target: 'external', package: `node:${name.replace('node:', '')}` }
    const home = this.#packages.folderOf(folder, name)
    if (home !== undefined) return this.#resolveInPackage(importer, home, subpath)
    if (this.#packages.dependency(folder, name)?.range.startsWith('workspace:'))
      return { target: 'not_found' }
    const types = `@types/${name.replace(/^@(.*)\//, '$1__')}`
    const isOutside =
      WITH_SCHEME.test(specifier) ||
      VIRTUAL_MODULE.test(specifier) ||
      [name, types].some((each) => this.#packages.dependency(folder, each))
    return (
      (!isOutside && this.#explainUnknown(importer, specifier)) || {
        target: 'external',
        package: packageNameOf(specifier),
      }
    )
  }

  /** Says why a name that is no dependency's could be the project's own, if it could. */
  #explainUnknown(importer: Importer, specifier: string): Resolution | undefined {
    const { configs } = importer
    const fitting = [
      ...this.#findFittingFiles(importer, specifier),
      ...this.#packages.manifestsNamed(splitSpecifier(specifier).name),
    ]
    const missing = firstOf(
      configs,
      ({ unknown }) => unknown.paths ?? (fitting.length > 0 ? unknown.baseUrl : undefined),
    )
    if (missing) {
      this.#codebase.missingBases.set(missing.extendedBy, missing.name)
      return { target: 'not_installed', places: fitting }
    }
    // A catch-all alias matches third parties too.
    const alias = firstOf(configs, ({ paths }) => applyAliases(paths, specifier))
    if (alias?.targets.some((target) => IN_NODE_MODULES.test(target))) return undefined
    if (alias?.prefix) return { target: 'not_found', places: alias.targets }
    if (!PACKAGE_NAME.test(specifier)) {
      const aliased = this.#listAliased(importer, specifier)
      return { target: 'not_found', places: aliased.length > 0 ? aliased : fitting }
    }
    return fitting.length > 0 ? { target: 'unmapped', places: fitting } : undefined
  }

  /** The files that the name would lead to under some alias: `@app/tax/rate` and `~tax/rate` fit `src/tax/rate.ts`. */
  #findFittingFiles({ folder }: Importer, specifier: string): string[] {
    this.#names ??= new NameIndex(this.#codebase.files, (file) =>
      readerNameOf(file) === 'javascript' && !findFixtureFolder(file)
        ? file.replace(ENDING, '').replace(/\/_(?=[^/]*$)/, '/')
        : undefined,
    )
    const name =
      readerNameOf(specifier) && specifier.includes('/') ? specifier.replace(ENDING, '') : specifier
    const bare = name.replace(/^[@~$#/]+/, '')
    const tails = new Set([bare, ...(bare === name ? [] : [name.slice(name.indexOf('/') + 1)])])
    const homes = [...this.#packages.packageFoldersAbove(folder), '']
    // Any project has some file that is named like a package, so one word must fit at the top of the source.
    const isUsualRoot = (root: string) =>
      homes.includes(root.replace(/(?<=^|\/)(?:src|app|lib)\/$/, ''))
    return [...tails]
      .flatMap(
        (tail) =>
          this.#names?.find(tail).filter(({ root }) => tail.includes('/') || isUsualRoot(root)) ??
          [],
      )
      .filter(({ file }) => parentOf(file) !== folder)
      .map(({ file }) => file)
  }

  #resolvePath(importer: Importer, path: string): Resolution {
    if (path.startsWith('../') || IN_NODE_MODULES.test(path)) return { target: 'external' }
    const merged = importer.configs.flatMap(({ rootDirs }) => {
      const [root] = rootDirs
        .filter((each) => path.startsWith(each))
        .sort((left, right) => right.length - left.length)
      return root === undefined ? [] : rootDirs.map((other) => other + path.slice(root.length))
    })
    const places = [...new Set([path, ...merged])]
    const file = firstOf(
      places,
      (place) => this.#sourceAt(importer, place) ?? this.#mainAt(importer, place),
    )
    if (file) return { target: { path: file } }
    // SvelteKit writes these for each route.
    return /(?:^|\/)\$types(?:\.js|\.d\.ts)?$/.test(path)
      ? { target: 'generated' }
      : { target: 'not_found', places }
  }

  #resolveSubpathImport(importer: Importer, specifier: string): Resolution | undefined {
    const [home] = this.#packages.packageFoldersAbove(importer.folder)
    if (home === undefined) return undefined
    const found = this.#packages
      .resolveExportMap(home, specifier, conditionsOf(importer))
      .filter((to) => !to.startsWith('#'))
      .map((to) => this.resolve({ ...importer, folder: home }, to))
    return found.find(({ target }) => typeof target === 'object') ?? found[0]
  }

  #mainAt(importer: Importer, path: string): string | undefined {
    const home = folderAt(path, '')
    if (!this.#codebase.has(`${home}package.json`)) return undefined
    const { target } = this.#resolveInPackage(importer, home, '.')
    return typeof target === 'object' ? target.path : undefined
  }

  #resolveInPackage(importer: Importer, home: string, subpath: string): Resolution {
    const places = this.#packages.entriesOf(home, subpath, conditionsOf(importer))
    const path =
      firstOf([...places, pathFrom(`${home}src/`, subpath)], (place) =>
        this.#sourceAt(importer, place),
      ) ?? this.#manifestIfOneModule(home)
    return path ? { target: { path } } : { target: 'not_found', places }
  }

  /**
   * If a package has only one Module, an import of it leads to that Module even when the source file is
   * unknown.
   */
  readonly #manifestIfOneModule = memoize((home) => {
    const manifest = `${home}package.json`
    const owners = this.#codebase.ownersOf(manifest)
    const isUndivided = this.#codebase
      .filesBelow(home)
      .every((path) => this.#codebase.ownersOf(path).every((owner) => owners.includes(owner)))
    return isUndivided && this.#codebase.has(manifest) ? manifest : undefined
  })

  /** Build output has no Module even if it is committed, so its source file is preferred. */
  #sourceAt({ kind, configs }: Importer, path: string): string | undefined {
    const suffixes = configs[0]?.moduleSuffixes ?? ['']
    const find = (place: string) =>
      kind === 'stylesheet'
        ? (findStylesheet(this.#codebase, place) ??
          (/\.[cm]?[jt]s$/.test(place) ? findScript(this.#codebase, place, suffixes) : undefined))
        : findScript(this.#codebase, place, suffixes)
    const file = find(path)
    if (file && this.#codebase.isBound(file)) return file
    const source = firstOf(this.#packages.packageFoldersAbove(parentOf(path)), (home) =>
      firstOf(possibleSourcesOf(home, path, this.tsconfigs.buildOptionsIn(home)), find),
    )
    return source ?? file
  }

  readonly #bundlerAliasesIn = memoize((home) =>
    listBundlerAliases(
      this.#codebase,
      home,
      (name) => this.#packages.dependency(home, name) !== undefined,
    ),
  )
}

function conditionsOf({ kind, configs }: Importer): string[] {
  return [...(configs[0]?.customConditions ?? []), 'source', 'development', ...CONDITIONS[kind]]
}

/** Deno's `npm:name@1/x` is the package `name`, and a URL is no package. */
function packageNameOf(specifier: string): string | undefined {
  if (/^(?:\w+:)?\/\/|^data:/.test(specifier)) return undefined
  return splitSpecifier(specifier.replace(/^(?:npm|jsr):/, '')).name.replace(/(?<=.)@.*/, '')
}

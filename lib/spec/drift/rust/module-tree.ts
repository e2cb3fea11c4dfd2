import { append } from '../../../base/collections.ts'
import { nameOf, parentOf } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { memoize, pathFrom } from '../codebase/lookup.ts'
import type { Include } from './includes.ts'
import type { CargoPackage, CargoPackages } from './packages.ts'
import type { Alias, ModuleDeclaration, RustScan, Scope } from './scan.ts'

/** A module of a crate. A file that several crates declare is a module in each. */
export interface RustModule {
  file: string
  /** The index of its scope in the file. */
  scope: number
  /** Where the files of its own modules are. */
  folder: string
  parent?: RustModule
  declaration?: ModuleDeclaration
  package: CargoPackage | undefined
  isTestOnly: boolean
  /** No crate declares it, so its place in the tree is a guess. */
  isGuessed?: boolean
  /** `include!` puts its items into `parent`, so it is no module of its own. */
  isIncluded?: boolean
}

/** All that has one name in a module. Types and values are given by their files. */
export interface Named {
  modules: RustModule[]
  aliases: PlacedAlias[]
  types: string[]
  values: string[]
}

export interface PlacedAlias {
  alias: Alias
  part: RustModule
}

/** Modules that declare the same files again and again could make a tree of any size. */
const MOST_PLACES = 200
const DEEPEST = 50

/** The modules of the project's crates. A file is scanned only when a path leads into it. */
export class ModuleTree {
  readonly #codebase: Codebase
  readonly #packages: CargoPackages
  readonly #scanOf: (path: string) => RustScan | undefined
  readonly #children = new Map<RustModule, RustModule[]>()
  readonly #byFile = new Map<string, RustModule[]>()
  readonly #all = new Map<RustModule, RustModule[]>()
  readonly #names = new Map<RustModule, Map<string, Named>>()
  readonly #roots = new Map<CargoPackage, RustModule[]>()

  constructor(
    codebase: Codebase,
    packages: CargoPackages,
    scanOf: (path: string) => RustScan | undefined,
  ) {
    this.#codebase = codebase
    this.#packages = packages
    this.#scanOf = scanOf
  }

  scopeOf({ file, scope }: RustModule): Scope | undefined {
    return this.#scanOf(file)?.scopes[scope]
  }

  libraryOf(owner: CargoPackage): RustModule | undefined {
    return owner.library && this.#rootsOf(owner)[0]
  }

  /** Each module that `file` is, the likeliest first. There is at least one. */
  *placesOf(file: string): Generator<RustModule> {
    const owner = this.#packages.around(parentOf(file))
    const roots = owner ? this.#rootsOf(owner) : []
    const seen = new Set(roots.filter((root) => root.file === file))
    yield* seen
    for (const root of roots) {
      for (const module of this.#descend(root, file)) {
        if (!seen.has(module)) yield module
        seen.add(module)
      }
    }
    if (seen.size > 0) return
    // `#[path]` and `include!` can lead anywhere, also into another package.
    const isInSources = owner && file.startsWith(`${owner.folder}src/`)
    const others = isInSources ? [] : this.#packages.all.flatMap((each) => this.#rootsOf(each))
    for (const some of [roots, others]) {
      const found = some
        .flatMap((root) => this.listAll(root))
        .filter((it) => it.file === file && it.scope === 0)
      if (found.length > 0) return yield* found
    }
    yield this.#guessPlace(file)
  }

  childrenOf(module: RustModule): RustModule[] {
    let children = this.#children.get(module)
    if (!children) {
      children = listLineage(module).length > DEEPEST ? [] : this.#createChildren(module)
      this.#children.set(module, children)
    }
    return children
  }

  /** A module, and the files that it includes. */
  partsOf(module: RustModule): RustModule[] {
    const included = this.childrenOf(module).filter(({ isIncluded }) => isIncluded)
    return [module, ...included.flatMap((each) => this.partsOf(each))]
  }

  namesIn(module: RustModule): Map<string, Named> {
    const known = this.#names.get(module)
    if (known) return known
    const names = new Map<string, Named>()
    const named = (name: string) => {
      const entry = names.get(name) ?? { modules: [], aliases: [], types: [], values: [] }
      names.set(name, entry)
      return entry
    }
    for (const part of this.partsOf(module)) {
      const {
        aliases = [],
        types = [],
        values = [],
        macros = [],
        modules = [],
      } = this.scopeOf(part) ?? {}
      for (const child of this.childrenOf(part))
        named(child.declaration?.name ?? '').modules.push(child)
      for (const alias of aliases) named(alias.name).aliases.push({ part, alias })
      // The file of a module may be missing, which its declaration reports.
      const missing = modules
        .map(({ name }) => name)
        .filter((name) => named(name).modules.length === 0)
      for (const name of new Set([...types, ...missing])) named(name).types.push(part.file)
      for (const name of new Set([...values, ...macros])) named(name).values.push(part.file)
    }
    this.#names.set(module, names)
    return names
  }

  /** `module` and all modules below it. */
  listAll(module: RustModule): RustModule[] {
    let all = this.#all.get(module)
    if (!all) {
      all = [module]
      for (const each of all) for (const child of this.childrenOf(each)) all.push(child)
      this.#all.set(module, all)
    }
    return all
  }

  /** The files that `mod name;` in `module` may mean, on one platform or another. */
  listCandidates(module: RustModule, { name, paths }: ModuleDeclaration): string[] {
    const base = module.scope === 0 ? parentOf(module.file) : module.folder
    return paths.flatMap((path) =>
      path === null
        ? [`${module.folder}${name}.rs`, `${module.folder}${name}/mod.rs`]
        : pathFrom(base, path.replaceAll('\\', '/')),
    )
  }

  /** The path that an `include!` in `module` names. */
  pathOfInclude({ file, package: owner }: RustModule, { base, specifier }: Include) {
    if (base === 'file') return pathFrom(parentOf(file), specifier)
    return base === 'package' ? pathFrom(owner?.folder ?? '', `./${specifier}`) : undefined
  }

  *#descend(module: RustModule, file: string): Generator<RustModule> {
    if (module.file === file && module.scope === 0) yield module
    else if (file.startsWith(module.folder)) {
      for (const child of this.childrenOf(module)) yield* this.#descend(child, file)
    }
  }

  #createChildren(module: RustModule): RustModule[] {
    const scope = this.scopeOf(module)
    const lineage = listLineage(module)
    const common = { parent: module, package: module.package, isGuessed: module.isGuessed }
    const isTestOnly = module.isTestOnly || scope?.isTestOnly === true
    const isNew = (file: string) =>
      this.#codebase.has(file) &&
      !lineage.some((each) => each.file === file) &&
      (this.#byFile.get(file)?.length ?? 0) < MOST_PLACES

    const declared = (scope?.modules ?? []).flatMap((declaration): RustModule[] => {
      const { name, body, paths } = declaration
      const child = {
        ...common,
        declaration,
        isTestOnly: isTestOnly || declaration.isTestOnly === true,
      }
      if (body !== undefined) {
        const base = module.scope === 0 && paths[0] ? parentOf(module.file) : module.folder
        return [
          {
            ...child,
            file: module.file,
            scope: body,
            folder: pathFrom(base, `${paths[0] ?? name}/`),
          },
        ]
      }
      // A file that `#[path]` names keeps its own modules beside it, as mod.rs does.
      const usual = paths.includes(null) ? `${module.folder}${name}.rs` : undefined
      return [...new Set(this.listCandidates(module, declaration))].filter(isNew).map((file) => ({
        ...child,
        file,
        scope: 0,
        folder: file === usual ? `${module.folder}${name}/` : parentOf(file),
      }))
    })
    const included = (this.#scanOf(module.file)?.includes ?? []).flatMap((include) => {
      const file =
        include.isCode && include.scope === module.scope && this.pathOfInclude(module, include)
      if (!file || !isNew(file)) return []
      const isTest = isTestOnly || include.isTestOnly === true
      return {
        ...common,
        file,
        scope: 0,
        folder: parentOf(file),
        isTestOnly: isTest,
        isIncluded: true,
      }
    })
    const children = [...declared, ...included]
    for (const child of children) if (child.scope === 0) append(this.#byFile, child.file, child)
    return children
  }

  /** A new file, or one that a macro declares, is taken to be the module that its path suggests. */
  readonly #guessPlace = memoize((file): RustModule => {
    const owner = this.#packages.around(parentOf(file))
    const isIndex = /^(?:mod|lib|main)\.rs$/.test(nameOf(file))
    const folder = isIndex ? parentOf(file) : file.replace(/\.rs$/, '/')
    const above = parentOf(folder)
    const parentFile = [
      `${above}mod.rs`,
      above.replace(/\/$/, '.rs'),
      `${above}lib.rs`,
      `${above}main.rs`,
    ]
      .filter((path) => path !== file && !/^(?:lib|main)\.rs$/.test(nameOf(file)))
      .find((path) => this.#codebase.has(path))
    const isInSources = owner && file.startsWith(`${owner.folder}src/`)
    const [parent] = parentFile
      ? this.placesOf(parentFile)
      : isInSources
        ? this.#rootsOf(owner)
        : []
    const isTestOnly =
      parent?.isTestOnly ?? /^(?:tests|benches|examples)\//.test(file.slice(owner?.folder.length))
    const isDeclaredRoot = !parent && !owner && isIndex
    return {
      file,
      scope: 0,
      folder: parent ? folder : parentOf(file),
      parent,
      package: owner,
      isTestOnly,
      isGuessed: !isDeclaredRoot,
    }
  })

  #rootsOf(owner: CargoPackage): RustModule[] {
    let roots = this.#roots.get(owner)
    if (!roots) {
      roots = owner.roots.map((root) => ({
        ...root,
        scope: 0,
        folder: parentOf(root.file),
        package: owner,
      }))
      this.#roots.set(owner, roots)
    }
    return roots
  }
}

/** `module` and the modules around it, ending with the crate's root. */
export function listLineage(module: RustModule): RustModule[] {
  const lineage = [module]
  for (let above = module.parent; above; above = above.parent) lineage.push(above)
  return lineage
}

/** Looks up the names of a path, as the compiler does. */
import {
  listLineage,
  type ModuleTree,
  type Named,
  type PlacedAlias,
  type RustModule,
} from './module-tree.ts'
import type { CargoPackages, Extern } from './packages.ts'
import type { Alias, Reference } from './scan.ts'

/** What a path names: a module, something in or re-exported by a file, an outside crate, or nothing. */
export type Meaning =
  | { module: RustModule }
  | { file: string }
  | { outside: string }
  | { missing: 'not_found' | 'ambiguous' }

const STANDARD = /^(?:std|core|alloc|proc_macro|test)$/
/** Real code needs far fewer steps for one path. Globs that import each other could take very many. */
const MOST_STEPS = 5000
const DEEPEST = 40

/** Resolves one reference. */
export class Lookup {
  readonly #tree: ModuleTree
  readonly #packages: CargoPackages
  readonly #origin: RustModule
  readonly #reference: Reference
  readonly #following = new Set<Alias>()
  /** The names that the globs of a module are being searched for, or do not have. */
  readonly #searched = new Map<RustModule, Set<string>>()
  #steps = 0

  constructor(tree: ModuleTree, packages: CargoPackages, origin: RustModule, reference: Reference) {
    this.#tree = tree
    this.#packages = packages
    this.#origin = origin
    this.#reference = reference
  }

  resolve(): Meaning[] {
    const { path, kind } = this.#reference
    if (kind === 'macro') return this.#findMacro(path[0] ?? '')
    return this.#resolvePath(this.#origin, path, kind === 'use')
  }

  #resolvePath(module: RustModule, path: string[], isUse: boolean): Meaning[] {
    const [first = '', second = ''] = path
    const root = listLineage(module).at(-1) as RustModule
    const isFromRoot = module.package?.is2015 && (isUse || first === '')
    const skipped = first === '' || first === 'extern' ? 2 : 1
    const name = skipped === 2 ? second : first
    const isLast = path.length <= skipped

    let meanings: Meaning[] = []
    if (first === 'crate') meanings = [{ module: root }]
    else if (first === 'self') meanings = [{ module: hostOf(module) }]
    else if (first === 'super') meanings = this.#step({ module }, first, isLast)
    else {
      if (first !== 'extern' && isFromRoot) meanings = this.#findIn(root, name, isLast)
      if (skipped === 1 && meanings.length === 0)
        meanings = this.#findIn(module, name, isLast, true)
      // `use log::log` brings in a macro, and leaves the name of the crate free.
      if (!meanings.some((each) => 'module' in each)) {
        const isType = this.#tree.scopeOf(module)?.types.includes(name) && skipped === 1
        const crates = isType ? [] : this.#findCrate(root, name)
        if (crates.length > 0) meanings = crates
      }
      if (meanings.length === 0) meanings = this.#guessCrate(module, name, isUse)
    }
    return path
      .slice(skipped)
      .reduce(
        (found, next, index, rest) =>
          found.flatMap((it) => this.#step(it, next, index === rest.length - 1)),
        meanings,
      )
  }

  #step(meaning: Meaning, name: string, isLast: boolean): Meaning[] {
    if (!('module' in meaning) || name === 'self') return [meaning]
    const module = hostOf(meaning.module)
    if (name === 'super')
      return [module.parent ? { module: hostOf(module.parent) } : { missing: 'not_found' }]
    const found = this.#findIn(module, name, isLast)
    if (found.length > 0) return found
    return [this.#mayDeclare(module, name) ? { file: module.file } : { missing: 'not_found' }]
  }

  /** `isLexical` is set for the first name of a path, which the blocks around it can declare too. */
  #findIn(module: RustModule, name: string, isLast: boolean, isLexical = false): Meaning[] {
    const table = this.#tree.namesIn(hostOf(module))
    const isUsable = ({ part, alias }: PlacedAlias) =>
      this.#following.size < DEEPEST &&
      !this.#following.has(alias) &&
      this.#isVisible(part, alias, isLexical)

    const entry = table.get(name)
    const found = entry ? this.#choose(entry, entry.aliases.filter(isUsable), isLast) : []
    // Most paths start with `std`, and no glob brings in another.
    if (found.length > 0 || name === 'std') return found

    const searched = this.#searched.get(module) ?? new Set()
    if (searched.has(name)) return []
    this.#searched.set(module, searched.add(name))
    const inGlobs = this.#findInGlobs(table.get('*')?.aliases.filter(isUsable) ?? [], name, isLast)
    if (inGlobs.length > 0) searched.delete(name)
    return inGlobs
  }

  #findInGlobs(globs: PlacedAlias[], name: string, isLast: boolean): Meaning[] {
    return globs.flatMap(({ part, alias }) => {
      if (++this.#steps > MOST_STEPS) return []
      this.#following.add(alias)
      const inGlob = this.#resolvePath(part, alias.path, true)
        .flatMap((each) => ('module' in each ? this.#findIn(each.module, name, isLast) : []))
        .filter((each) => !('module' in each) || isAccessible(each.module, part))
      this.#following.delete(alias)
      return inGlob.length > 0 && this.#isReexport(part, alias) ? { file: part.file } : inGlob
    })
  }

  #choose({ modules, types, values }: Named, aliases: PlacedAlias[], isLast: boolean): Meaning[] {
    const followAll = (some: PlacedAlias[]) =>
      some.flatMap(({ part, alias }) => this.#follow(part, alias))
    const local = aliases.filter(({ alias }) => alias.lines)
    if (local.length > 0) return followAll(local)

    // `mod parse; pub use parse::parse;` offers others the function, and not the module.
    const isHidden =
      isLast &&
      !modules.some(({ declaration }) => declaration?.isPublic) &&
      aliases.some(({ part, alias }) => this.#isReexport(part, alias))
    if (modules.length > 0 && !isHidden) return modules.map((module) => ({ module }))
    const files = isLast ? [...types, ...values] : types
    return [...files.map((file) => ({ file })), ...followAll(aliases)]
  }

  #follow(module: RustModule, alias: Alias): Meaning[] {
    if (this.#isReexport(module, alias) || ++this.#steps > MOST_STEPS)
      return [{ file: module.file }]
    this.#following.add(alias)
    const meanings = this.#resolvePath(module, alias.path, true)
    this.#following.delete(alias)
    // The `use` itself reports that it leads nowhere.
    return meanings.map((each) => ('missing' in each ? { file: module.file } : each))
  }

  /** A `pub use` makes a name part of its module's interface. A private `use` only shortens a path. */
  #isReexport({ file }: RustModule, { isPublic }: Alias): boolean {
    return isPublic && file !== this.#origin.file
  }

  #isVisible({ file }: RustModule, { lines }: Alias, isLexical: boolean): boolean {
    const { line } = this.#reference
    return (
      !lines || (isLexical && file === this.#origin.file && lines[0] <= line && line <= lines[1])
    )
  }

  /** Whether a macro or a glob could supply a name that is written nowhere in the module. */
  #mayDeclare(module: RustModule, name: string): boolean {
    const isOpen = this.#tree.partsOf(module).some((part) => {
      const scope = this.#tree.scopeOf(part)
      return (
        !scope || scope.isOpen || scope.aliases.some((alias) => alias.name === '*' && !alias.lines)
      )
    })
    if (isOpen || module.parent) return isOpen
    // `#[macro_export]` puts a macro at the crate's root, wherever it is written.
    return this.#tree
      .listAll(module)
      .some((each) => this.#tree.scopeOf(each)?.macros.includes(name))
  }

  #findCrate(root: RustModule, name: string): Meaning[] {
    // `extern crate a as b` at the root names a crate everywhere.
    const renamed = this.#tree
      .scopeOf(root)
      ?.aliases.find(
        ({ name: alias, path }) =>
          alias === name && (path[0] === 'extern' || path.join() === 'crate'),
      )
    if (renamed?.path[0] === 'crate') return [{ module: root }]
    const real = renamed?.path[1] ?? name
    const externs = root.package && this.#packages.externsOf(root.package.folder).get(real)
    if (externs) return externs.map((each) => this.#meaningOfCrate(each))
    return STANDARD.test(real) ? [{ outside: real }] : []
  }

  /** A library may be called otherwise than its package, and Cargo.toml may not list a member yet. */
  #guessCrate(module: RustModule, name: string, isUse: boolean): Meaning[] {
    if (/^\p{Lu}/u.test(name)) return []
    const scope = this.#tree.scopeOf(module)
    const isCertain = isUse || !scope?.aliases.some((alias) => alias.name === '*')
    const members =
      module.package && isCertain ? this.#packages.findMembersNamed(name, module.package) : []
    if (members.length > 1) return [{ missing: 'ambiguous' }]
    if (members.length === 1) return members.map((each) => this.#meaningOfCrate(each))
    return isUse ? [{ outside: name }] : []
  }

  #meaningOfCrate(extern: Extern): Meaning {
    if (typeof extern === 'string') return { outside: extern }
    const module = this.#tree.libraryOf(extern)
    return module ? { module } : { missing: 'not_found' }
  }

  /** A `macro_rules!` needs no import below the module that has it, or that takes it by `#[macro_use]`. */
  #findMacro(name: string): Meaning[] {
    const findDefinition = (module: RustModule): RustModule[] =>
      this.#tree.scopeOf(module)?.macros.includes(name)
        ? [module]
        : this.#tree
            .childrenOf(module)
            .filter((child) => child.isIncluded || child.declaration?.isMacroUse)
            .flatMap(findDefinition)
    for (const module of listLineage(this.#origin)) {
      const found = findDefinition(module)
      if (found.length > 0) return found.map(({ file }) => ({ file }))
    }
    return []
  }
}

function hostOf(module: RustModule): RustModule {
  return module.isIncluded && module.parent ? hostOf(module.parent) : module
}

/** A glob leaves out the private modules that its own module cannot see. */
function isAccessible({ declaration, parent }: RustModule, user: RustModule): boolean {
  return !parent || declaration?.isPublic === true || listLineage(user).includes(parent)
}

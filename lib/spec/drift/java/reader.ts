import { groupBy } from '../../../base/collections.ts'
import { parentOf } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'
import type { Import, Resolution } from '../codebase/imports.ts'
import { familyOf } from '../codebase/languages.ts'
import { memoize } from '../codebase/lookup.ts'
import type { BuildUnit, LanguageReader } from '../codebase/reader.ts'
import { ClassIndex, NOT_COMPILED, OTHER_SOURCE } from './classes.ts'
import { JavaProjects, type SourceSet } from './projects.ts'
import { type JavaScan, type Name, scanJava } from './scan.ts'
import { UnknownClasses } from './unknown-classes.ts'

export const javaReader: LanguageReader<JavaScan> = {
  scan: scanJava,
  manifests: new RegExp(
    String.raw`(?:^|/)pom\.xml$|\.(?:gradle|kts|versions\.toml)$|(?:^|/)gradle/[^/]*\.toml$|${OTHER_SOURCE.source}`,
  ),
  readsOtherSources: true,
  createResolver(codebase, scanOf) {
    const resolver = new Resolver(codebase, scanOf)
    return (from, scan) => resolver.resolve(from, scan)
  },
  listBuildUnits,
}

const CAPITAL = /^[$_]*\p{Lu}/u

class Resolver {
  readonly #codebase: Codebase
  readonly #classes: ClassIndex
  readonly #projects: JavaProjects
  readonly #unknown: UnknownClasses

  constructor(codebase: Codebase, scanOf: (path: string) => JavaScan | undefined) {
    this.#codebase = codebase
    this.#classes = new ClassIndex(codebase, scanOf)
    this.#projects = new JavaProjects(codebase)
    this.#unknown = new UnknownClasses(this.#classes, this.#projects)
  }

  resolve(from: string, scan: JavaScan): Import[] {
    if (NOT_COMPILED.test(from)) return []
    const folder = parentOf(from)
    const imports: Import[] = []
    const seen = new Set([from])
    const { isTest } = this.#projects.sourceSetOf(folder)
    const add = (
      { specifier, line, column }: Name,
      found: Resolution | undefined,
      isStated = false,
    ) => {
      if (!found) return
      const key =
        typeof found.target === 'object' ? found.target.path : (found.package ?? specifier)
      if (key === from || (!isStated && seen.has(key))) return
      seen.add(key)
      imports.push({ from, specifier, line, column, ...found, ...(isTest && { isTestOnly: true }) })
    }

    const wildcards: Name[] = []
    const imported = new Set<string | undefined>()
    for (const each of scan.imports) {
      const found = this.#findQualified(folder, each.specifier)
      const isPackage = !each.isStatic && !CAPITAL.test(each.specifier.replace(/.*\./, ''))
      if (each.isWildcard && isPackage && !found) wildcards.push(each)
      else add(each, found ?? this.#unknown.explainClass(folder, each.specifier), true)
      if (!each.isWildcard) imported.add(each.specifier.split('.').at(-1))
    }

    const used = new Set<Name>()
    for (const name of scan.names.filter(({ specifier }) => !imported.has(specifier))) {
      const { specifier } = name
      if (specifier.includes('.')) {
        add(
          name,
          this.#findQualified(folder, specifier) ?? this.#unknown.explainName(folder, specifier),
        )
        continue
      }
      const near = this.#findInOwnPackage(folder, scan.package, specifier)
      add(name, near)
      for (const wildcard of near ? [] : wildcards) {
        const found = this.#choose(folder, this.#classes.find(wildcard.specifier, specifier))
        add({ ...wildcard, specifier: `${wildcard.specifier}.${specifier}` }, found)
        if (found) used.add(wildcard)
      }
    }
    // The compiler demands the package of a wildcard, even if no class of it is used.
    for (const wildcard of wildcards.filter((each) => !used.has(each))) {
      const found = this.#choose(folder, this.#classes.filesOf(wildcard.specifier), true)
      add(
        { ...wildcard, specifier: `${wildcard.specifier}.*` },
        found ?? this.#unknown.explainClass(folder, `${wildcard.specifier}.*`),
        true,
      )
    }
    for (const name of scan.requires) {
      const found = this.#choose(folder, this.#classes.findModule(name.specifier))
      add(name, found ?? { target: 'external', package: name.specifier }, true)
    }
    return imports.sort((left, right) => (left.line ?? 0) - (right.line ?? 0))
  }

  /** The name may go on after the class, with a nested class or a member. */
  #findQualified(folder: string, name: string): Resolution | undefined {
    return this.#choose(folder, this.#filesDeclaring(name))
  }

  readonly #filesDeclaring = memoize((name) => {
    const parts = name.split('.')
    for (const find of ['find', 'findSecondary'] as const) {
      for (let length = 1; length < parts.length; length++) {
        if (find === 'findSecondary' && !CAPITAL.test(parts[length] as string)) continue
        const files = this.#classes[find](parts.slice(0, length).join('.'), parts[length] as string)
        if (files.length > 0) return files
      }
    }
    return []
  })

  /** Unrelated programs often share a package, or have none, so only a class that can be meant counts. */
  #findInOwnPackage(folder: string, packageName: string, name: string): Resolution | undefined {
    const own = this.#projects.sourceSetOf(folder)
    const isMeant = (path: string) => {
      const other = this.#projects.sourceSetOf(parentOf(path))
      if (packageName === '')
        return (
          parentOf(path) === folder ||
          (other.project === own.project && /(?:^|\/)src\//.test(folder))
        )
      return own.isTest || !other.isTest || other.project !== own.project
    }
    const named = this.#classes.find(packageName, name).filter(isMeant)
    // Finding the other classes takes reading the whole package, which is of no use inside one Module.
    const isSettled = named.length > 0 || this.#isInOneModule(packageName)
    const files = isSettled ? named : this.#classes.findSecondary(packageName, name).filter(isMeant)
    const found = this.#choose(folder, files)
    return found?.target === 'ambiguous' ? undefined : found
  }

  readonly #isInOneModule = memoize((packageName) => {
    const owners = this.#classes.filesOf(packageName).map((path) => this.#codebase.ownersOf(path))
    return owners.every((each) => each.length === 1 && each[0] === owners[0]?.[0])
  })

  /** Of several classes with one name, the first on the class path counts. `isAny` takes any file of a project. */
  #choose(folder: string, files: string[], isAny = false): Resolution | undefined {
    const own = this.#projects.sourceSetOf(folder)
    const rankOf = (path: string) =>
      this.#rank(own, this.#projects.sourceSetOf(parentOf(path)), files.length === 1)
    const ranks = files.map(rankOf)
    const least = ranks.reduce((left, right) => Math.min(left, right), Number.POSITIVE_INFINITY)
    if (least === Number.POSITIVE_INFINITY) return undefined
    const best = files.filter((_, index) => ranks[index] === least)
    const projects = groupBy(best, (path) => this.#projects.sourceSetOf(parentOf(path)).project)
    if (projects.size > 1) return { target: 'ambiguous', places: best }
    const shared = (path: string) =>
      [...folder].findIndex((letter, at) => path[at] !== letter) >>> 0
    const [path = ''] = isAny
      ? best.filter((each) => !each.endsWith('-info.java')).concat(best)
      : best.sort((left, right) => shared(right) - shared(left))
    return { target: { path } }
  }

  /** A lower number is nearer. The tests of a project that is no dependency are out of reach. */
  #rank(own: SourceSet, other: SourceSet, isOnly: boolean): number {
    const set = other.name === 'main' ? 0.1 : other.isTest ? 0.3 : 0.2
    if (other.project === own.project) return other.name === own.name ? 0 : set
    // Most classes exist once, and then the build files need not be read.
    if (isOnly && !other.isTest) return 1
    const distance = this.#projects.classPathOf(own.project).indexOf(other.project)
    if (distance > 0) return distance + set
    const { mayNeed } = this.#projects.buildOf(own.project)
    if (mayNeed?.includes(other.project)) return 1e6 + set
    return other.isTest && mayNeed && !own.isTest ? Number.POSITIVE_INFINITY : 2e6 + set
  }
}

/** A project is compiled as one, and reflection reaches all of its class path without an import. */
function listBuildUnits(codebase: Codebase): BuildUnit[] {
  const projects = new JavaProjects(codebase)
  const files = codebase.files.filter(
    (path) => familyOf(path) === 'jvm' || /(?:^|\/)src\/[\w-]+\/(?:resources|proto)\//.test(path),
  )
  return [...groupBy(files, (path) => projects.sourceSetOf(parentOf(path)).project)].map(
    ([id, own]) => ({ id, files: own, needs: projects.buildOf(id).mayNeed ?? 'all' }),
  )
}

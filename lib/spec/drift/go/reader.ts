import picomatch from 'picomatch'
import { groupBy } from '../../../base/collections.ts'
import { foldersAbove, parentOf, withoutSlash } from '../../../base/files/paths.ts'
import { hasTooManyWildcards } from '../../../base/ownership/patterns.ts'
import type { Codebase } from '../codebase/codebase.ts'
import type { Import } from '../codebase/imports.ts'
import { memoize } from '../codebase/lookup.ts'
import type { BuildUnit, LanguageReader } from '../codebase/reader.ts'
import { GoModules, NOT_SOURCE } from './modules.ts'
import { type GoNames, readGoNames } from './names.ts'
import { type GoImport, type GoScan, scanGo } from './scan.ts'

export const goReader: LanguageReader<GoScan> = {
  scan: scanGo,
  manifests: /(?:^|\/)go\.(?:mod|work)$/,
  readsOtherSources: true,
  createResolver(codebase, scanOf, unsaved) {
    // Few packages are divided, so the names are not part of the scan.
    const namesIn = memoize((path) => {
      if (path === unsaved?.path) return readGoNames(unsaved.text)
      return readGoNames(scanOf(path) ? new TextDecoder().decode(codebase.tree.content(path)) : '')
    })
    const resolver = new Resolver(codebase, scanOf, namesIn)
    return (from, scan) => resolver.resolve(from, scan)
  },
  listBuildUnits,
}

const COMPILED = /\.(?:go|[chsSmf]|cc|cpp|cxx|hh|hpp|syso)$/

class Resolver {
  readonly #codebase: Codebase
  readonly #scanOf: (path: string) => GoScan | undefined
  readonly #namesIn: (path: string) => GoNames
  readonly #modules: GoModules

  constructor(
    codebase: Codebase,
    scanOf: (path: string) => GoScan | undefined,
    namesIn: (path: string) => GoNames,
  ) {
    this.#namesIn = namesIn
    this.#codebase = codebase
    this.#scanOf = scanOf
    this.#modules = new GoModules(codebase)
  }

  resolve(from: string, scan: GoScan): Import[] {
    if (NOT_SOURCE.test(from) || this.#modules.isVendored(from)) return []
    const imports = [
      // "C" is not a package, but turns cgo on.
      ...scan.imports.flatMap((it) => (it.specifier === 'C' ? [] : this.#resolveImport(from, it))),
      ...scan.embeds.flatMap((embed) => this.#resolveEmbed(from, embed)),
      ...this.#findUsesInPackage(from, scan),
    ]
    return from.endsWith('_test.go') ? imports.map((it) => ({ ...it, isTestOnly: true })) : imports
  }

  /** An import leads to the package's folder. If Modules divide that, it leads to the files that are used. */
  #resolveImport(from: string, { alias, ...written }: GoImport): Import[] {
    const resolved = {
      ...written,
      from,
      ...this.#modules.resolve(parentOf(from), written.specifier),
    }
    const { target } = resolved
    if (typeof target !== 'object' || !this.#isDivided(target.path)) return [resolved]

    const all = this.#modules.filesOfPackage(target.path)
    // A program that `go generate` runs may lie among the files of the package.
    const library = all.filter((path) => this.#scanOf(path)?.name !== 'main')
    const files = library.length > 0 ? library : all
    const { used } = this.#namesIn(from)
    const needed = files.filter((path) => {
      const qualifier = alias === '.' ? '' : `${alias ?? this.#scanOf(path)?.name}.`
      return [...this.#namesIn(path).declared].some((name) => used.has(qualifier + name))
    })
    const targets = needed.length > 0 ? needed : this.#oneOfEachModule(files)
    return targets.map((path) => ({ ...resolved, target: { path } }))
  }

  /** The files of a package use each other's names with no import. */
  #findUsesInPackage(from: string, { name }: GoScan): Import[] {
    const folder = parentOf(from)
    if (!this.#isDivided(folder)) return []
    const isVisible = (path: string) => from.endsWith('_test.go') || !path.endsWith('_test.go')
    return this.#codebase
      .filesIn(folder)
      .filter((path) => path.endsWith('.go') && !NOT_SOURCE.test(path) && isVisible(path))
      .filter((path) => this.#ownersOf(path) !== this.#ownersOf(from))
      .filter((path) => this.#scanOf(path)?.name === name)
      .flatMap((path) => {
        const [{ used, declared }, theirs] = [this.#namesIn(from), this.#namesIn(path).declared]
        const use = [...used].find(([word]) => theirs.has(word) && !declared.has(word))
        return use ? { from, specifier: use[0], ...use[1], target: { path } } : []
      })
  }

  #resolveEmbed(from: string, written: GoImport): Import[] {
    const folder = parentOf(from)
    const pattern = written.specifier.replace(/^all:/, '')
    if (pattern === '' || hasTooManyWildcards(pattern))
      return [{ ...written, from, target: 'computed' }]
    const matches = picomatch(pattern, {
      dot: true,
      nobrace: true,
      noextglob: true,
      noglobstar: true,
      nonegate: true,
    })
    const files = this.#codebase.filesBelow(folder).filter((path) => {
      const relative = path.slice(folder.length)
      if (this.#modules.moduleOf(parentOf(path)) !== this.#modules.moduleOf(folder)) return false
      return [relative, ...foldersAbove(relative).map(withoutSlash)].some((it) => matches(it))
    })
    if (files.length > 0) {
      return this.#oneOfEachModule(files).map((path) => ({ ...written, from, target: { path } }))
    }
    const missing = folder + pattern.replace(/[*?]/g, 'x')
    return [{ ...written, from, target: 'not_found', places: [missing, `${missing}/x`] }]
  }

  readonly #isDivided = memoize(
    (folder) => this.#oneOfEachModule(this.#codebase.filesIn(folder)).length > 1,
  )

  #oneOfEachModule(files: string[]): string[] {
    const groups = groupBy(files, (path) => this.#ownersOf(path))
    return [...groups.values()].flatMap(([first]) => first ?? [])
  }

  #ownersOf(path: string): string {
    return String(this.#codebase.ownersOf(path).map(({ id }) => id))
  }
}

/** A package is compiled as one, with its C and assembly files. */
function listBuildUnits(codebase: Codebase): BuildUnit[] {
  const modules = new GoModules(codebase)
  const sources = codebase.files.filter((path) => path.endsWith('.go'))
  const byOrigin = groupBy(sources, (path) => modules.isVendored(path))
  const folders = [...new Set(byOrigin.get(false)?.map(parentOf))]
  const packages = folders.map((folder) => ({
    id: folder,
    files: codebase.filesIn(folder).filter((path) => COMPILED.test(path)),
    // With a go.work that Git ignores, it may be built with the repository's copy of a published module.
    needs: modules.requiresPublishedSibling(folder) ? ('all' as const) : ['vendor'],
  }))
  return [...packages, { id: 'vendor', files: byOrigin.get(true) ?? [], needs: [] }]
}

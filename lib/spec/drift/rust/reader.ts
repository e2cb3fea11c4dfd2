import { groupBy } from '../../../base/collections.ts'
import { parentOf } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { type Import, isUnresolved } from '../codebase/imports.ts'
import type { BuildUnit, LanguageReader } from '../codebase/reader.ts'
import { ModuleTree, type RustModule } from './module-tree.ts'
import { Lookup, type Meaning } from './names.ts'
import { CargoPackages } from './packages.ts'
import { type Position, type Reference, type RustScan, scanRust } from './scan.ts'

export const rustReader: LanguageReader<RustScan> = {
  scan: scanRust,
  manifests: /(?:^|\/)Cargo\.toml$/,
  readsOtherSources: true,
  createResolver(codebase, scanOf) {
    const resolver = new Resolver(codebase, scanOf)
    return (from, scan) => resolver.resolve(from, scan)
  },
  listBuildUnits,
}

/** Where no crate declares a file, it is the input of a test, and may be broken on purpose. */
const TEST_INPUT = /(?:^|\/)(?:tests?|test[-_]?data|fixtures?|snapshots|templates?)\//

class Resolver {
  readonly #codebase: Codebase
  readonly #packages: CargoPackages
  readonly #tree: ModuleTree

  constructor(codebase: Codebase, scanOf: (path: string) => RustScan | undefined) {
    this.#codebase = codebase
    this.#packages = new CargoPackages(codebase)
    this.#tree = new ModuleTree(codebase, this.#packages, scanOf)
  }

  /** A file that several crates share is read as part of the first in which all its paths lead somewhere. */
  resolve(from: string, scan: RustScan): Import[] {
    if (this.#isVendored(from)) return []
    let first: Import[] | undefined
    for (const module of this.#tree.placesOf(from)) {
      const imports = this.#resolveAs(module, scan)
      const resolved = imports.filter((each) => !isUnresolved(each) || each.target === 'generated')
      if (resolved.length === imports.length || (module.isGuessed && TEST_INPUT.test(from)))
        return resolved
      first ??= imports
    }
    return first ?? []
  }

  #isVendored(path: string): boolean {
    const folder = this.#packages.around(parentOf(path))?.folder
    return folder !== undefined && this.#codebase.has(`${folder}.cargo-checksum.json`)
  }

  #resolveAs(top: RustModule, { scopes, references, includes }: RustScan): Import[] {
    const modules = new Map([[0, top]])
    for (const module of modules.values()) {
      for (const child of this.#tree.childrenOf(module)) {
        if (child.scope > 0) modules.set(child.scope, child)
      }
    }
    const place = <Item extends Position>(
      items: Item[],
      read: (module: RustModule, item: Item) => Found[],
    ) =>
      items.flatMap((item) => {
        const { scope, line, column } = item
        const isTestOnly = top.isTestOnly || item.isTestOnly
        const written = { from: top.file, line, column, ...(isTestOnly && { isTestOnly }) }
        return read(modules.get(scope) ?? top, item).map(
          (found): Import => ({ ...written, ...found }),
        )
      })

    const declarations = scopes
      .flatMap((scope) => scope.modules)
      .filter(({ body }) => body === undefined)
    const [uses, others] = [true, false].map((isUse) =>
      place(
        references.filter(({ kind }) => (kind === 'use') === isUse),
        (module, reference) => this.#resolveReference(module, reference),
      ),
    ) as [Import[], Import[]]
    const stated = [
      ...place(declarations, (module, declaration) => {
        const candidates = this.#tree.listCandidates(module, declaration)
        const found = this.#findFiles(`mod ${declaration.name}`, candidates)
        return found
          .filter(({ target }) => !declaration.isTemplate || target !== 'not_found')
          .map((each) => ({ ...each, isDeclaration: true }))
      }),
      ...place(includes, (module, include) => {
        const { specifier, base } = include
        const path = this.#tree.pathOfInclude(module, include)
        if (path !== undefined) return this.#findFiles(specifier, [path])
        return [{ specifier, target: base === 'computed' ? 'computed' : 'generated' }]
      }),
      ...uses,
    ]
    return withoutRepeats(stated, others)
      .filter(({ target }) => typeof target !== 'object' || target.path !== top.file)
      .sort((left, right) => (left.line ?? 0) - (right.line ?? 0))
  }

  #findFiles(specifier: string, candidates: string[]): Found[] {
    const files = [...new Set(candidates)].filter((path) => this.#codebase.has(path))
    if (files.length > 0) return files.map((path) => ({ specifier, target: { path } }))
    return [{ specifier, target: 'not_found', places: candidates }]
  }

  #resolveReference(module: RustModule, reference: Reference): Found[] {
    const { path, kind } = reference
    const specifier = path.join('::').replace(/^extern::/, '') + (kind === 'macro' ? '!' : '')
    const meanings = new Lookup(this.#tree, this.#packages, module, reference).resolve()
    // Of a module's variants for several platforms, only some may have the name.
    const found = meanings.filter((each) => !('missing' in each))
    return (found.length > 0 ? found : meanings).map((each) => ({ specifier, ...targetOf(each) }))
  }
}

type Found = Pick<Import, 'specifier' | 'target' | 'package' | 'places'>

function targetOf(meaning: Meaning): Pick<Import, 'target' | 'package'> {
  if ('missing' in meaning) return { target: meaning.missing }
  if ('outside' in meaning) return { target: 'external', package: meaning.outside }
  return { target: { path: 'module' in meaning ? meaning.module.file : meaning.file } }
}

/** Keeps each target once in a line of `stated`, and a path of `others` only if it leads somewhere new. */
function withoutRepeats(stated: Import[], others: Import[]): Import[] {
  const keyOf = ({ target, package: name, specifier }: Import) =>
    typeof target === 'object' ? target.path : `${target} ${name ?? specifier}`
  const kept = [
    ...groupBy(stated, (each) => `${each.line} ${each.isDeclaration} ${keyOf(each)}`).values(),
  ].flatMap(([first]) => first ?? [])
  const seen = new Set(
    kept.filter((each) => !each.isDeclaration).map((each) => `${each.isTestOnly} ${keyOf(each)}`),
  )
  for (const each of others) {
    const keys = [undefined, each.isTestOnly].map((isTestOnly) => `${isTestOnly} ${keyOf(each)}`)
    if (keys.some((key) => seen.has(key))) continue
    seen.add(keys[1] as string)
    kept.push(each)
  }
  return kept
}

/** A crate is compiled as one, and an `impl` anywhere in it counts without an import. */
function listBuildUnits(codebase: Codebase): BuildUnit[] {
  const packages = new CargoPackages(codebase)
  const sources = codebase.files.filter((path) => path.endsWith('.rs'))
  return [...groupBy(sources, (path) => packages.around(parentOf(path)))].map(([owner, files]) => {
    // Without a manifest, the code may depend on anything.
    if (!owner?.name) return { id: owner?.folder ?? 'none', files, needs: 'all' }
    const externs = [...packages.externsOf(owner.folder).values()].flat()
    const needs = externs.flatMap((each) => (typeof each === 'string' ? [] : each.folder))
    return { id: owner.folder, files, needs }
  })
}

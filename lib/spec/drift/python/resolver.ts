import { append } from '../../../base/collections.ts'
import { isAuxiliary } from '../../repository/folder-names.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { findFixtureFolder } from '../codebase/fixtures.ts'
import type { Resolution } from '../codebase/imports.ts'
import { firstOf, memoize, upwardsFrom } from '../codebase/lookup.ts'
import { NameIndex } from '../codebase/name-index.ts'
import { canonical, Projects } from './projects.ts'
import { ImportRoots, placeIn } from './roots.ts'
import type { PythonScan } from './scan.ts'
import type { Root } from './settings.ts'
import { STANDARD_LIBRARY } from './standard-library.ts'

/** The last ones are the sources of a compiled extension. */
const MODULE_ENDINGS = ['/__init__.py', '.py', '/__init__.pyi', '.pyi', '.pyx', '.c', '.cpp']
const ENDING = /(?:\/__init__)?\.pyi?$/

/** Follows a module's name as the interpreter does, with nothing installed. */
export class Resolver {
  readonly #codebase: Codebase
  readonly #scanOf: (path: string) => PythonScan | undefined
  readonly #roots: ImportRoots
  readonly #projects: Projects
  #names: NameIndex | undefined

  constructor(codebase: Codebase, scanOf: (path: string) => PythonScan | undefined) {
    this.#codebase = codebase
    this.#scanOf = scanOf
    this.#roots = new ImportRoots(codebase)
    this.#projects = new Projects(codebase)
  }

  /** `added` holds the ends of the folders that the importing code puts on `sys.path`. */
  resolve(folder: string, module: string, added: string[]): Resolution {
    const dots = module.search(/[^.]|$/)
    const path = module.slice(dots).replaceAll('.', '/')
    if (dots === 0) return this.#resolveAbsolute(folder, path, added)
    const base = upwardsFrom(folder)[dots - 1]
    if (base === undefined) return { target: 'not_found' }
    const place = path === '' ? `${base}__init__` : base + path
    const file =
      this.#fileOf(place) ?? this.#inOtherPortion(folder, place) ?? this.#namespaceAt(place)
    return file ? { target: { path: file } } : { target: 'not_found', places: [`${place}.py`] }
  }

  #resolveAbsolute(folder: string, path: string, added: string[]): Resolution {
    const [top = ''] = path.split('/', 1)
    const external: Resolution = { target: 'external', package: top }
    const { own, outside } = this.#projects.dependenciesOf(folder)
    const isOutside = STANDARD_LIBRARY.has(top) || outside.includes(canonical(top))
    const near = isOutside ? this.#roots.declaredAround(folder) : this.#roots.around(folder)
    const [file] = this.#filesIn(near, path)
    if (file) return { target: { path: file } }
    if (STANDARD_LIBRARY.has(top)) return external

    const missing = this.#findInPackage(near, path)
    if (missing && !missing.isShared) return missing.resolution
    const far = this.#farRootsOf(top)
    const places = this.#chooseAmongProjects(this.#filesIn(far, path), path, own, isOutside)
    if (places.length > 1) return { target: 'ambiguous', places }
    if (places[0]) return { target: { path: places[0] } }
    if (isOutside) return external

    const onPath = this.#findFitting(path).find(({ root }) =>
      added.some((end) => `/${root}`.endsWith(`/${end}/`)),
    )
    if (onPath) return { target: { path: onPath.file } }
    const products = far.filter((root) => !this.#isInSampleProject(root.folder))
    const lost = missing ?? this.#findInPackage(products, path)
    // Other distributions may add to a shared package.
    if (lost && !lost.isShared) return lost.resolution
    // A distribution's name often only resembles its package's, as PyYAML's does.
    if (path === top && outside.some((name) => name.includes(canonical(top)))) return external
    return this.#findUnmapped(folder, path) ?? external
  }

  /** Prefers the projects that the importer depends on. A sample's one-word module may be any package's namesake. */
  #chooseAmongProjects(files: string[], path: string, required: string[], isOutside: boolean) {
    const wanted = files.filter((file) => required.some((it) => it !== '' && file.startsWith(it)))
    if (wanted.length > 0 || isOutside) return wanted
    const products = files.filter((file) => !this.#isInSampleProject(file))
    return products.length > 0 || !path.includes('/') ? products : files
  }

  /** The files that the name would lead to, if their folder were on `sys.path`. */
  #findUnmapped(folder: string, path: string): Resolution | undefined {
    const isLikely = (root: string) =>
      !isAuxiliary(root) ||
      isAuxiliary(folder) ||
      path.includes('/') ||
      this.#isInSampleProject(root)
    const places = this.#findFitting(path)
      .filter(({ root }) => this.#roots.mayBeRoot(root) && isLikely(root))
      .map(({ file }) => file)
    return places.length > 0 ? { target: 'unmapped', places } : undefined
  }

  #filesIn(roots: Root[], path: string): string[] {
    return [...new Set(roots.flatMap((root) => this.#fileIn(root, path) ?? []))]
  }

  #fileIn(root: Root, path: string): string | undefined {
    const place = placeIn(root, path)
    return place === undefined ? undefined : this.#fileOf(place)
  }

  /** What a name without a file means, if a package of the project holds it. */
  #findInPackage(roots: Root[], path: string) {
    const parents = upwardsFrom(`${path}/`)
      .slice(1, -1)
      .map((each) => each.slice(0, -1))
    return firstOf(parents, (parent) =>
      firstOf(roots, (root) => {
        const [holder, place] = [this.#fileIn(root, parent), placeIn(root, path)]
        if (!holder?.endsWith('__init__.py') || place === undefined) return undefined
        const namespace = this.#namespaceAt(place)
        const resolution: Resolution = namespace
          ? { target: { path: namespace } }
          : { target: 'not_found', places: [`${place}.py`] }
        return { resolution, isShared: !namespace && this.#scanOf(holder)?.extendsPath === true }
      }),
    )
  }

  /** A folder without an __init__.py can be imported too. That loads only the package around it. */
  #namespaceAt(place: string): string | undefined {
    const folder = `${place}/`
    if (this.#codebase.filesBelow(folder).length === 0) return undefined
    const around = upwardsFrom(folder).find((each) => this.#roots.isPackage(each))
    return around === undefined ? this.#codebase.filesBelow(folder)[0] : `${around}__init__.py`
  }

  /** A namespace package may go on in another root, where a relative import finds it too. */
  #inOtherPortion(folder: string, place: string): string | undefined {
    const roots = this.#roots.declaredAround(folder)
    const home = roots.find((root) => place.startsWith(root.folder))
    const path = home && home.prefix + place.slice(home.folder.length)
    if (!path?.includes('/') || this.#findInPackage(roots, path)?.isShared === false)
      return undefined
    return this.#filesIn([...roots, ...this.#farRootsOf(path.split('/', 1)[0] ?? '')], path)[0]
  }

  /** The roots of the repository's other projects, which may be installed beside this one, that have `top`. */
  #farRootsOf(top: string): Root[] {
    return this.#farRoots('').get(top) ?? []
  }

  readonly #farRoots = memoize(() => {
    const byTop = new Map<string, Root[]>()
    const add = (root: Root, mustBePackage: boolean) => {
      const below = root.prefix
        ? [root.prefix]
        : this.#codebase
            .filesBelow(root.folder)
            .filter((it) => /\.py[ix]?$/.test(it))
            .map((it) => it.slice(root.folder.length))
      for (const top of new Set(below.map((path) => path.split(/[/.]/, 1)[0] ?? ''))) {
        if (!mustBePackage || this.#roots.isPackage(`${root.folder}${top}/`))
          append(byTop, top, root)
      }
    }
    for (const root of this.#projects.folders.flatMap(this.#roots.declaredIn)) add(root, false)
    for (const root of this.#roots.findImplied()) add(root, true)
    return byTop
  })

  /** A project among tests and samples is installed only where something depends on it. */
  #isInSampleProject(path: string): boolean {
    const project = upwardsFrom(path.replace(/[^/]*$/, '')).find(
      (it) => this.#roots.declaredIn(it).length > 0,
    )
    return isAuxiliary(project ?? '')
  }

  #findFitting(path: string) {
    this.#names ??= new NameIndex(this.#codebase.files, (file) =>
      ENDING.test(file) && !findFixtureFolder(file) ? file.replace(ENDING, '') : undefined,
    )
    return this.#names.find(path)
  }

  readonly #fileOf = memoize((path) =>
    MODULE_ENDINGS.map((ending) => (path + ending).replace(/^\//, '')).find((file) =>
      this.#codebase.has(file),
    ),
  )
}

import { isBuiltin } from 'node:module'
import { parentOf } from '../../../base/files/paths.ts'
import { folderAt } from '../../repository/ecosystem.ts'
import { type Codebase, INSTALLED } from '../codebase/codebase.ts'
import { found, type Target } from '../codebase/imports.ts'
import { firstOf, pathFrom, remembered } from '../codebase/lookup.ts'
import { aliasFor, mergedPlaces } from './aliases.ts'
import { sourcesOfBuilt } from './build-output.ts'
import { probe } from './find-file.ts'
import { Packages, splitSpecifier } from './packages.ts'
import { Tsconfigs } from './tsconfig.ts'

const RELATIVE = /^\.\.?(?:\/|$)/
/** Also a URL, and a bundler's `virtual:name`. `@/x` and `~/x` are aliases that no registry has. */
const PACKAGE_NAME = /^(?:@[\w.-]+\/)?\w/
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
    if (RELATIVE.test(specifier)) return this.#relative(folder, pathFrom(folder, specifier))

    const configs = this.#tsconfigs.optionsIn(folder)
    const aliases = configs.flatMap((options) => aliasFor(options, specifier) ?? [])
    const places = [
      ...aliases.flatMap(({ targets }) => targets),
      ...configs.flatMap(({ baseUrl }) => (baseUrl === undefined ? [] : baseUrl + specifier)),
    ]
    const path = firstOf(places, this.#sourceAt)
    if (path) return { path }
    if (specifier.startsWith('#')) return this.#private(folder, specifier)

    const target = this.#bare(folder, specifier)
    // A catch-all alias, or one that shares its prefix with a dependency, matches third parties too.
    const isMeantAsOurs =
      aliases.some(({ prefix, targets }) => prefix && !INSTALLED.test(targets.join('/'))) &&
      !this.#packages.dependency(folder, splitSpecifier(specifier).name)
    return target === 'external' && isMeantAsOurs ? 'not_found' : target
  }

  #relative(folder: string, path: string): Target {
    if (path.startsWith('../') || INSTALLED.test(path)) return 'external'
    const merged = () => this.#tsconfigs.optionsIn(folder).flatMap((it) => mergedPlaces(it, path))
    return found(
      this.#sourceAt(path) ?? this.#mainOf(folderAt(path, '')) ?? firstOf(merged(), this.#sourceAt),
    )
  }

  #private(folder: string, specifier: string): Target {
    const [home] = this.#packages.around(folder)
    if (home === undefined) return 'not_found'
    const targets = this.#packages
      .mapped(home, specifier)
      .map((to) =>
        RELATIVE.test(to) ? this.#relative(home, pathFrom(home, to)) : this.#bare(home, to),
      )
    return targets.find((target) => typeof target === 'object') ?? targets[0] ?? 'not_found'
  }

  #bare(folder: string, specifier: string): Target {
    if (!PACKAGE_NAME.test(specifier)) return 'not_found'
    const { name, subpath } = splitSpecifier(specifier)
    const home = isBuiltin(specifier) ? undefined : this.#packages.folderOf(folder, name)
    return home === undefined ? 'external' : found(this.#entriesIn(home)(subpath))
  }

  #mainOf(folder: string): string | undefined {
    return this.#codebase.has(`${folder}package.json`) ? this.#entriesIn(folder)('.') : undefined
  }

  readonly #entriesIn = remembered((home) =>
    remembered((subpath) => {
      const places = [...this.#packages.entriesOf(home, subpath), pathFrom(`${home}src/`, subpath)]
      return firstOf(places, this.#sourceAt) ?? this.#standIn(home)
    }),
  )

  /** Whichever file a package's entry is built from, its Module is known if the package has one only. */
  #standIn(home: string): string | undefined {
    const manifest = `${home}package.json`
    const owners = this.#codebase.ownersOf(manifest)
    const isUndivided = this.#codebase
      .filesBelow(home)
      .every((path) => this.#codebase.ownersOf(path).every((owner) => owners.includes(owner)))
    return isUndivided ? manifest : undefined
  }

  /** A product of the build has no Module even where it is committed, so its source goes first. */
  readonly #sourceAt = remembered((path): string | undefined => {
    const file = probe(this.#codebase, path)
    if (file && this.#codebase.isBound(file)) return file
    const source = firstOf(this.#packages.around(parentOf(path)), (home) => {
      const places = sourcesOfBuilt(home, path, this.#tsconfigs.optionsIn(home))
      return firstOf(places, (place) => probe(this.#codebase, place))
    })
    return source ?? file
  })
}

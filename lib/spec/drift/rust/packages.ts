import { nameOf, parentOf } from '../../../base/files/paths.ts'
import { findCargoWorkspace, listCargoDependencies } from '../../repository/ecosystems/cargo.ts'
import { field, textAt } from '../../repository/fields.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { memoize, pathFrom, upwardsFrom } from '../codebase/lookup.ts'

export interface CargoPackage {
  folder: string
  name: string | undefined
  /** The root file of its library, and the name by which code refers to it. */
  library?: { file: string; name: string }
  /** The root file of each of its crates, the library's first. */
  roots: { file: string; isTestOnly: boolean }[]
  /** In the 2015 edition, the path of a `use` starts at the crate's root. */
  is2015: boolean
}

/** A dependency as code names it: a package of the project, or the name of an outside one. */
export type Extern = CargoPackage | string

const TARGETS = [
  { key: 'bin', folder: 'src/bin/', isTestOnly: false },
  { key: 'test', folder: 'tests/', isTestOnly: true },
  { key: 'bench', folder: 'benches/', isTestOnly: true },
  { key: 'example', folder: 'examples/', isTestOnly: true },
]

/** The project's Cargo packages with their targets and dependencies. Each is read on first use. */
export class CargoPackages {
  readonly #codebase: Codebase

  constructor(codebase: Codebase) {
    this.#codebase = codebase
  }

  /** The innermost package around `folder`. */
  readonly around = memoize((folder) => {
    const above = upwardsFrom(folder)
    const declared = above.find((each) => this.#isDeclared(each))
    // Other build tools keep the layout of Cargo, without its manifest.
    const hasRoot = (each: string) =>
      ['src/lib.rs', 'src/main.rs'].some((root) => this.#codebase.has(each + root))
    const found = declared ?? above.find(hasRoot)
    return found === undefined ? undefined : this.#at(found)
  })

  readonly #all = memoize(() =>
    this.#codebase
      .filesNamed('Cargo.toml')
      .map(parentOf)
      .filter((folder) => this.#isDeclared(folder))
      .map(this.#at),
  )

  get all(): CargoPackage[] {
    return this.#all('')
  }

  /** The crates that the code of the package in `folder` can name, its own library among them. */
  readonly externsOf = memoize((folder) => {
    const externs = new Map<string, Extern[]>()
    const own = this.#at(folder)
    if (own.library) externs.set(own.library.name, [own])
    for (const dependency of listCargoDependencies(this.#codebase, `${folder}Cargo.toml`)) {
      const { key, name, folder: place } = dependency
      const local = place !== undefined && this.#isDeclared(place) ? this.#at(place) : undefined
      const spelled = (key === name && local?.library?.name) || key.replaceAll('-', '_')
      externs.set(spelled, [...new Set([...(externs.get(spelled) ?? []), local ?? name])])
    }
    return externs
  })

  /** The libraries called `name` in the workspace of `user`, whether or not that depends on them. */
  findMembersNamed(name: string, user: CargoPackage): CargoPackage[] {
    const workspaceOf = ({ folder }: CargoPackage) =>
      findCargoWorkspace(this.#codebase, `${folder}Cargo.toml`)
    const namesakes = this.all.filter(({ library }) => library?.name === name)
    const members = namesakes.filter((each) => workspaceOf(each) === workspaceOf(user))
    return members.length > 0
      ? members
      : namesakes.filter(({ folder }) => !/test|fixture|vendor/.test(folder))
  }

  #isDeclared(folder: string): boolean {
    const path = `${folder}Cargo.toml`
    const manifest = this.#codebase.readData(path, 'toml')
    // A manifest that cannot be read has its note, and still marks a package.
    return manifest ? field(manifest, 'package') !== undefined : this.#codebase.has(path)
  }

  readonly #at = memoize((folder): CargoPackage => {
    const codebase = this.#codebase
    const path = `${folder}Cargo.toml`
    const manifest = codebase.readData(path, 'toml')
    const fileAt = (relative?: string) => (relative ? [pathFrom(folder, relative)] : [])
    const name = textAt(manifest, 'package', 'name')
    const [library = ''] = fileAt(textAt(manifest, 'lib', 'path') ?? 'src/lib.rs')
    const libraryName = textAt(manifest, 'lib', 'name') ?? name ?? nameOf(folder)

    const others = TARGETS.flatMap(({ key, folder: usual, isTestOnly }) => {
      const listed = field(manifest, key)
      const named = Array.isArray(listed) ? listed.flatMap((it) => fileAt(textAt(it, 'path'))) : []
      const isUsual = (file: string) =>
        /^[^/]+(?:\/main)?\.rs$/.test(file.slice(folder.length + usual.length))
      // With `autotests = false`, only the listed ones are crates, and the other files may be their modules.
      const isAutomatic =
        field(manifest, 'package', `auto${key}${key === 'bench' ? 'es' : 's'}`) !== false
      const isListed = (file: string) =>
        Array.isArray(listed) &&
        listed.some(
          (it) => file.replace(/(?:\/main)?\.rs$/, '') === folder + usual + textAt(it, 'name'),
        )
      const found = codebase.filesBelow(folder + usual).filter(isUsual)
      const files = [...named, ...found.filter((file) => isAutomatic || isListed(file))]
      return files.map((file) => ({ file, isTestOnly }))
    })
    const script = fileAt(textAt(manifest, 'package', 'build') ?? 'build.rs')
    const roots = [library, `${folder}src/main.rs`]
      .map((file) => ({ file, isTestOnly: false }))
      .concat(
        others,
        script.map((file) => ({ file, isTestOnly: false })),
      )

    const own = field(manifest, 'package', 'edition')
    const edition = field(own, 'workspace')
      ? textAt(
          codebase.readData(findCargoWorkspace(codebase, path), 'toml'),
          'workspace',
          'package',
          'edition',
        )
      : (own ?? (manifest && '2015'))
    return {
      folder,
      name,
      ...(codebase.has(library) && {
        library: { file: library, name: libraryName.replaceAll('-', '_') },
      }),
      roots: roots.filter(({ file }) => codebase.has(file)),
      is2015: edition === '2015',
    }
  })
}

import { groupBy } from '../../../base/collections.ts'
import { nameOf, parentOf } from '../../../base/files/paths.ts'
import { findReplacement, readGoManifest } from '../../repository/ecosystems/go.ts'
import type { Codebase } from '../codebase/codebase.ts'
import type { Resolution } from '../codebase/imports.ts'
import { memoize, pathFrom, upwardsFrom } from '../codebase/lookup.ts'

/** The go tool takes nothing in these folders, and no file of such a name, for the project's source. */
export const NOT_SOURCE = /(?:^|\/)(?:testdata\/|[_.][^/]*$)/
/** The names that generators give their files, which a .gitignore may match. */
const GENERATED =
  'generated.go x.pb.go x_gen.go x.gen.go x_generated.go zz_generated.x.go mock_x.go x_mock.go x_templ.go x.sql.go'
const STANDARD =
  /^(?:archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding|errors|expvar|flag|fmt|go|hash|html|image|index|io|iter|log|maps|math|mime|net|os|path|plugin|reflect|regexp|runtime|slices|sort|strconv|strings|structs|sync|syscall|testing|text|time|unicode|unique|unsafe|weak)(?:\/|$)/

/** Finds the folder that an import path means, as the go tool does. */
export class GoModules {
  readonly #codebase: Codebase
  readonly #manifestAt

  constructor(codebase: Codebase) {
    this.#codebase = codebase
    this.#manifestAt = memoize((path) => readGoManifest(codebase, path))
  }

  /** The folder of the module that `folder` is in. */
  readonly moduleOf = memoize((folder) =>
    upwardsFrom(folder).find((above) => this.#codebase.has(`${above}go.mod`)),
  )

  /** Whether the file is a copy of another module's. A package of the project may be called vendor too. */
  isVendored(path: string): boolean {
    const holder = /^(?:.*?\/)??(?=vendor\/[^/]+\/)/.exec(path)?.[0]
    if (holder === undefined) return false
    const marks = ['go.mod', 'go.work', 'vendor/modules.txt']
    return (
      this.moduleOf(holder) === undefined || marks.some((it) => this.#codebase.has(holder + it))
    )
  }

  /** The files that an importer of the package in `folder` compiles, on some platform. */
  readonly filesOfPackage = memoize((folder) =>
    this.#codebase.filesIn(folder).filter((path) => /^[^_.].*(?<!_test)\.go$/s.test(nameOf(path))),
  )

  resolve(folder: string, path: string): Resolution {
    if (/^\.\.?(?:\/|$)/.test(path)) return this.#packageIn(pathFrom(folder, `${path}/`))
    const module = this.moduleOf(folder)
    if (module === undefined) return this.#resolveWithoutModule(folder, path)
    return this.#resolverFor(module)(path)
  }

  /** Whether the module around `folder` downloads a module whose source is in the repository too. */
  requiresPublishedSibling(folder: string): boolean {
    const known = this.#knownModulesOf(this.moduleOf(folder) ?? '')
    const names = [...this.#modulesByName('').keys()]
    return names.some((name) => name && known.has(name) && known.get(name) === undefined)
  }

  readonly #knownModulesOf = memoize((module) => this.#listKnownModules(module))

  readonly #resolverFor = memoize((module) => {
    const known = this.#knownModulesOf(module)
    return memoize((path): Resolution => {
      const names = listPrefixes(path)
      const candidates = names.flatMap((name) => {
        const folders = known.has(name) ? [known.get(name)] : this.#foldersNamed(name, module)
        if (folders.length > 1) return { target: 'ambiguous' as const }
        return folders.map((folder): Resolution => {
          if (folder === undefined) return { target: 'external', package: name }
          return this.#packageIn(pathFrom(folder, `.${path.slice(name.length)}/`))
        })
      })
      // The module with the longest path that has the package provides it.
      const found = candidates.find(({ target }) => target !== 'not_found')
      return found ?? candidates[0] ?? { target: 'external', package: path }
    })
  })

  /** The folder of each module that the build of `module` knows. One that is downloaded has none. */
  #listKnownModules(module: string): Map<string, string | undefined> {
    const workspace = upwardsFrom(module)
      .map((folder) => this.#manifestAt(`${folder}go.work`))
      .find(Boolean)
    const isMember = workspace?.used.includes(module)
    const members = [...new Set([module, ...(isMember ? (workspace?.used ?? []) : [])])]
    const manifests = members.flatMap((folder) => this.#manifestAt(`${folder}go.mod`) ?? [])
    const replacers = [...(workspace && isMember ? [workspace] : []), ...manifests]

    const known = new Map<string, string | undefined>()
    const wanted = [
      ...manifests.flatMap(({ required }) => required),
      ...replacers.flatMap(({ replaced }) => replaced.filter(({ version }) => !version)),
    ]
    for (const { path, version } of wanted) {
      if (known.has(path)) continue
      const folder = replacers.map((it) => findReplacement(it, path, version)).find(Boolean)?.folder
      // A folder outside the repository, or in a submodule, holds another project.
      known.set(path, this.#codebase.has(`${folder}go.mod`) ? folder : undefined)
    }
    for (const folder of members.toReversed()) {
      const name = this.#manifestAt(`${folder}go.mod`)?.module
      if (name) known.set(name, folder)
    }
    return known
  }

  /** A module that go.mod does not require yet can still only be meant to be the repository's own. */
  #foldersNamed(name: string, importer: string): string[] {
    // A sample's go.mod may well say `module log`.
    if (STANDARD.test(name)) return []
    const folders = this.#modulesByName('').get(name) ?? []
    const shared = upwardsFrom(importer).find((above) => folders.some((it) => it.startsWith(above)))
    return folders.filter((folder) => folder.startsWith(shared ?? ''))
  }

  readonly #modulesByName = memoize(() => {
    const paths = this.#codebase
      .filesNamed('go.mod')
      .filter((path) => !NOT_SOURCE.test(path) && !this.isVendored(path))
    return groupBy(paths.map(parentOf), (folder) => this.#manifestAt(`${folder}go.mod`)?.module)
  })

  /** Without a go.mod, only a GOPATH inside the repository says what the project is called. */
  #resolveWithoutModule(folder: string, path: string): Resolution {
    const inGopath = upwardsFrom(folder)
      .filter((above) => nameOf(above) === 'src')
      .find((above) => this.filesOfPackage(`${above}${path}/`).length > 0)
    if (inGopath) return { target: { path: `${inGopath}${path}/` } }
    const endings = listPrefixes(path).map((name) => `${path.slice(name.length + 1)}/`)
    const mayBeOwn =
      !STANDARD.test(path) && endings.some((ending) => this.filesOfPackage(ending).length > 0)
    return mayBeOwn ? { target: 'ambiguous' } : this.#resolverFor('')(path)
  }

  #packageIn(folder: string): Resolution {
    if (this.filesOfPackage(folder).length > 0) return { target: { path: folder } }
    return { target: 'not_found', places: GENERATED.split(' ').map((name) => folder + name) }
  }
}

/** `a/b/c`, `a/b` and `a`. */
function listPrefixes(path: string): string[] {
  const parts = path.split('/', 50)
  return parts.map((_, index) => parts.slice(0, parts.length - index).join('/'))
}

/** The project's existing files by what owns them. Listing them visits every folder, so the index keeps the result. */
import { firstFrom, groupBy } from '../../base/collections.ts'
import { isDirectoryEntry, withoutSlash } from '../../base/files/paths.ts'
import { covers } from '../../base/ownership/entries.ts'
import { isNeverOpen } from '../../base/ownership/protected-paths.ts'
import { looksSecret } from '../../base/secrets/secret-paths.ts'
import { keepInIndex } from '../load/keep-in-index.ts'
import type { SpecBinding, Specs } from '../load/model.ts'
import type { Tree } from '../load/tree.ts'
import { allBindings, isPatternOrTree, ownershipOf } from './ownership.ts'

interface StoredFiles {
  /** Every owned file once, sorted. They are joined with NUL, since one string loads faster than many. */
  paths: string
  /** For each of them, its position in `groups`, or `COVERED` if an entry covers it. */
  groupOf: Int32Array
  /** The bindings that own a group of files by pattern or tree, as positions among all bindings. */
  groups: number[][]
  /** The positions of the files that an `open` binding does not open. */
  neverOpen: number[]
  /** These two are listed only if the Specs have a pattern, a tree or an open entry. */
  repositories: string[]
  secrets: string[]
}

const COVERED = -1

export interface MatchedFiles {
  owning: SpecBinding[]
  list(): string[]
}

const loaded = new WeakMap<Specs, Promise<OwnedFiles>>()

export class OwnedFiles {
  readonly matched: MatchedFiles[]
  /** Submodules and nested repositories, with a trailing slash. */
  readonly repositories: string[]
  /** The files that are named like secrets, whether or not anything owns them. */
  readonly secrets: string[]
  readonly #stored: StoredFiles
  #paths: string[] | undefined
  #byGroup: Map<number, string[]> | undefined

  static of(specs: Specs): Promise<OwnedFiles> {
    const files =
      loaded.get(specs) ??
      keepInIndex(specs, 'owned-files', listFiles).then((stored) => new OwnedFiles(specs, stored))
    loaded.set(specs, files)
    return files
  }

  static isLoadedFor(specs: Specs): boolean {
    return loaded.has(specs)
  }

  private constructor(specs: Specs, stored: StoredFiles) {
    const bindings = stored.groups.length > 0 ? allBindings(specs) : []
    this.#stored = stored
    this.repositories = stored.repositories
    this.secrets = stored.secrets
    this.matched = stored.groups.map((positions, group) => ({
      owning: positions.map((position) => bindings[position] as SpecBinding),
      list: () => this.#listGroups().get(group) ?? [],
    }))
  }

  /** Every owned file once, sorted. */
  listAll(): string[] {
    const { paths } = this.#stored
    this.#paths ??= paths === '' ? [] : paths.split('\0')
    return this.#paths
  }

  /**
   * Returns a function that tells whether the file at a position of `listAll` is owned by patterns or
   * trees that pass `test`. To be fast, that is asked once for all ordinary files of the same bindings.
   */
  createMatchTest(test: (path: string, owning: SpecBinding[]) => boolean) {
    const { groupOf } = this.#stored
    const neverOpen = new Set(this.#stored.neverOpen)
    const answers: boolean[] = []
    return (position: number): boolean => {
      const group = groupOf[position] as number
      if (group === COVERED) return false
      const ask = () => test(this.listAll()[position] as string, this.matched[group]?.owning ?? [])
      if (neverOpen.has(position)) return ask()
      answers[group] ??= ask()
      return answers[group]
    }
  }

  listCoveredBy(entry: string): string[] {
    const files = this.listAll()
    const first = firstFrom(files, entry)
    // "0" is the character after "/".
    const end = isDirectoryEntry(entry) ? firstFrom(files, `${withoutSlash(entry)}0`) : first + 1
    return files
      .slice(first, end)
      .filter((path) => (isDirectoryEntry(entry) ? covers(entry, path) : path === entry))
  }

  #listGroups(): Map<number, string[]> {
    let position = 0
    this.#byGroup ??= groupBy(this.listAll(), () => this.#stored.groupOf[position++] as number)
    return this.#byGroup
  }
}

/** The existing files that `entries` cover and Git does not ignore, one by one and in no order. One may come twice. */
export async function listCoveredFiles(tree: Tree, entries: string[]): Promise<string[]> {
  const exact = entries.filter((entry) => !isDirectoryEntry(entry) && tree.kind(entry) === 'file')
  const ignored = await tree.ignoredEntries(exact)
  const covered = await tree.covered(entries.filter(isDirectoryEntry))
  return covered.concat(exact.filter((path) => !ignored.has(path)))
}

async function listFiles(specs: Specs): Promise<StoredFiles> {
  const { tree, modules } = specs
  const bindings = allBindings(specs)
  const takesNewFiles = bindings.some((binding) => binding.open || isPatternOrTree(binding))
  const { files, repositories } = takesNewFiles
    ? await tree.bindableListing()
    : { files: [], repositories: [] }
  const entries = [...modules.values()].flatMap((module) => module.entries)
  const covered = await listCoveredFiles(tree, entries)

  const ownership = ownershipOf(specs)
  const positions = new Map(bindings.map((binding, position) => [binding, position]))
  const groups = new Map<string, number>()
  const matched = new Map<string, number>()
  for (const path of bindings.some(isPatternOrTree) ? files : []) {
    const owning = ownership.of(path)
    if (!owning.some(isPatternOrTree)) continue
    const key = owning.map((binding) => positions.get(binding)).join()
    if (!groups.has(key)) groups.set(key, groups.size)
    matched.set(path, groups.get(key) as number)
  }

  const sorted = covered.concat([...matched.keys()]).sort()
  const paths = sorted.filter((path, position) => path !== sorted[position - 1])
  const groupOf = new Int32Array(paths.length).fill(COVERED)
  const neverOpen: number[] = []
  for (const [position, path] of matched.size > 0 ? paths.entries() : []) {
    groupOf[position] = matched.get(path) ?? COVERED
    if (isNeverOpen(path)) neverOpen.push(position)
  }
  return {
    paths: paths.join('\0'),
    groupOf,
    groups: [...groups.keys()].map((key) => key.split(',').map(Number)),
    neverOpen,
    repositories: repositories.map((path) => `${withoutSlash(path)}/`),
    secrets: files.filter(looksSecret),
  }
}

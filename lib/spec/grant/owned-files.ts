/** The project's existing files by what owns them. Listing them visits every folder, so the index keeps the result. */
import { append, firstFrom } from '../../base/collections.ts'
import { isDirectoryEntry, withoutSlash } from '../../base/files/paths.ts'
import { covers } from '../../base/ownership/entries.ts'
import { looksSecret } from '../../base/secrets/secret-paths.ts'
import { keepInIndex } from '../load/keep-in-index.ts'
import type { SpecBinding, Specs } from '../load/model.ts'
import type { Tree } from '../load/tree.ts'
import { allBindings, isPatternOrTree, ownershipOf } from './ownership.ts'

/** Each list of files is joined with NUL, since one string loads faster than many. */
interface StoredFiles {
  /** Those that entries cover, sorted. */
  covered: string
  /** Those that patterns and trees own, grouped by the positions of their bindings among all. */
  matched: { positions: number[]; files: string }[]
  /** Both together, sorted. Undefined if nothing is matched. */
  all: string | undefined
  /** These two are listed only if the Specs have a pattern, a tree or an open entry. */
  repositories: string[]
  secrets: string[]
}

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
  #covered: string[] | undefined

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
    const bindings = stored.matched.length > 0 ? allBindings(specs) : []
    this.#stored = stored
    this.repositories = stored.repositories
    this.secrets = stored.secrets
    this.matched = stored.matched.map(({ positions, files }) => ({
      owning: positions.map((position) => bindings[position] as SpecBinding),
      list: () => split(files),
    }))
  }

  /** Every owned file once, sorted. */
  listAll(): string[] {
    return split(this.#stored.all ?? this.#stored.covered)
  }

  listCoveredBy(entry: string): string[] {
    this.#covered ??= split(this.#stored.covered)
    const files = this.#covered
    const first = firstFrom(files, entry)
    if (!isDirectoryEntry(entry)) return files[first] === entry ? [entry] : []
    // "0" is the character after "/".
    const below = files.slice(first, firstFrom(files, `${withoutSlash(entry)}0`))
    return below.filter((path) => covers(entry, path))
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
  const covered = sortedOnce(await listCoveredFiles(tree, entries))

  const positions = new Map(bindings.map((binding, position) => [binding, position]))
  const groups = new Map<string, string[]>()
  const ownership = ownershipOf(specs)
  for (const path of bindings.some(isPatternOrTree) ? files : []) {
    const owning = ownership.of(path)
    if (owning.some(isPatternOrTree))
      append(groups, owning.map((it) => positions.get(it)).join(), path)
  }
  return {
    covered: covered.join('\0'),
    matched: [...groups].map(([key, paths]) => ({
      positions: key.split(',').map(Number),
      files: paths.join('\0'),
    })),
    all: groups.size > 0 ? sortedOnce([covered, ...groups.values()].flat()).join('\0') : undefined,
    repositories: repositories.map((path) => `${withoutSlash(path)}/`),
    secrets: files.filter(looksSecret),
  }
}

function sortedOnce(paths: string[]): string[] {
  return paths.sort().filter((path, index) => path !== paths[index - 1])
}

function split(joined: string): string[] {
  return joined === '' ? [] : joined.split('\0')
}

import type { Grant, Level } from '#schemas/grant'
import {
  foldersAbove,
  isDirectoryEntry,
  parentOf,
  pathProblem,
  withoutSlash,
} from '../files/paths.ts'
import { looksSecret } from '../secrets/secret-paths.ts'
import { covers, isGitMetadata, isReserved } from './entries.ts'
import { folderOf, modulesNeededFor, Ownership, type PathBinding } from './ownership.ts'
import { patternFolder } from './patterns.ts'
import { describeProtection, isAllowed, isProtected } from './protected-paths.ts'

export type Access = Level | 'none'

export const RANK: Record<Access, number> = { none: 0, names: 1, ro: 2, rw: 3 }

/** The part of a grant that decides the level of a path. */
export type Boundary = Pick<Grant, 'entries'> &
  Partial<Pick<Grant, 'modules' | 'owners' | 'protected' | 'allow'>>

/** A grant without its terms, for a hook that reads it at each use of a tool. */
export function boundaryOf({
  entries,
  modules,
  owners,
  protected: places,
  allow,
}: Boundary): Boundary {
  return { entries, modules, owners, protected: places, allow }
}

/** What a grant lets be written, in few words: a pattern or a tree stands for the files that it owns. */
export function writablePaths(
  boundary: Boundary,
): (Pick<PathBinding, 'kind' | 'path'> & Partial<PathBinding>)[] {
  const { entries, modules = [], owners, allow = [] } = boundary
  const bindings = (owners?.bindings ?? []).filter((it) => it.open || modules.includes(it.module))
  const ownership = new Ownership(owners?.bindings ?? [], owners?.excluded)
  const unowned = entries.filter(
    ({ path, level }) => level === 'rw' && ownership.of(path).length === 0,
  )
  const named = (path: string) => ({ kind: 'entry' as const, path })
  const granted = [...unowned.map(({ path }) => named(path)), ...bindings]
  return [
    ...granted.filter(({ path }) => !isProtected(path, boundary.protected)),
    ...allow.map(named),
  ]
}

/** What it takes to judge a change, path by path. */
export type PathLevels = Pick<Levels, 'of' | 'exact' | 'whyNotWritable'>

/** The one answer to "what may be done with this path", for the view, the hook, the audit and `why`. */
export class Levels {
  /** The bindings by which the task may write: those of its Modules, and the open ones. */
  readonly #writable: PathBinding[]
  readonly #entries = new Map<string, Level>()
  readonly #writableEntries: string[]
  readonly #ownership: Ownership
  readonly #trees: Set<string>
  readonly #modules: string[]
  readonly #allowed: string[]
  readonly #places: string[]
  #patternFolders: { shallow: Set<string>; deep: Set<string> } | undefined

  constructor({ entries, modules = [], owners, protected: places = [], allow = [] }: Boundary) {
    for (const { path, level } of entries) this.#entries.set(path, level)
    this.#writableEntries = entries.filter(({ level }) => level === 'rw').map(({ path }) => path)
    const { bindings = [], excluded } = owners ?? {}
    this.#ownership = new Ownership(bindings, excluded)
    this.#trees = new Set(bindings.flatMap(({ kind, path }) => (kind === 'tree' ? path : [])))
    this.#modules = modules
    this.#allowed = allow
    this.#places = places
    this.#writable = bindings.filter(({ module, open }) => open || modules.includes(module))
  }

  of(path: string): Access {
    if (this.#isAllowed(path)) return 'rw'
    const level =
      this.#entries.get(path) ??
      this.#levelFromFolder(path) ??
      (this.#mayCreate(path) ? 'rw' : 'none')
    return level === 'rw' && isProtected(path, this.#places) ? 'ro' : level
  }

  /** The level of a path that the grant names itself. Only such a path may be one that Git ignores. */
  exact(path: string): Level | undefined {
    const isNamed = this.#entries.has(path) || this.#allowed.includes(path)
    const level = isNamed ? this.of(path) : 'none'
    return level === 'none' ? undefined : level
  }

  /** Whether some new file directly in `folder` would be writable. `''` is the project root. */
  takesNewFiles(folder: string): boolean {
    if (folder !== '' && this.of(folder) === 'rw') return true
    const { shallow, deep } = this.#foldersOfPatterns()
    if (shallow.has(folder)) return true
    if (deep.size === 0 || isReserved(folder) || isGitMetadata(folder)) return false
    return [folder, ...foldersAbove(folder), ''].some((each) => deep.has(each))
  }

  /** The files and folders that are writable, or that hold what is. Some may not exist yet. */
  writablePlaces(): string[] {
    // Without its slash, the folder of a tree is not made where it is missing, but can be.
    const folders = this.#writable
      .map(folderOf)
      .filter((it) => it && !isProtected(it, this.#places))
    return [...this.#writableEntries, ...folders.map(withoutSlash), ...this.#allowed]
  }

  /** Why a worker may not write the file at `path`, in words that tell it what to do instead. */
  whyNotWritable(path: string): string {
    if (isProtected(path, this.#places)) return describeProtection(path)
    const problem = pathProblem(path)
    if (problem) return `no Module can own ${path}, since its name ${problem}`
    const level = this.of(path)
    if (level === 'ro') return `${path} is read-only under this grant`
    if (level === 'names') return `${path} is known by name only under this grant`
    if (looksSecret(path)) {
      return `${path} is named like a file of secrets, so it is writable only through an entry in the Specs or with --allow`
    }
    const skippedBy = foldersAbove(path).find((folder) => this.#entries.get(folder) === 'rw')
    if (skippedBy === undefined || isDirectoryEntry(path)) return `${path} is outside this grant`
    return `${path} has a name that the entry ${skippedBy} skips, so it needs an entry of its own`
  }

  /** That of the longest directory entry that covers the path. */
  #levelFromFolder(path: string): Level | undefined {
    for (const folder of foldersAbove(path)) {
      const level = this.#entries.get(folder)
      if (level && covers(folder, path) && !this.#isSecretInTree(folder, path)) return level
    }
    return undefined
  }

  /** A grant lists an undivided tree as a directory entry, which would cover more than the tree binds. */
  #isSecretInTree(folder: string, path: string): boolean {
    return this.#trees.has(folder) && looksSecret(path) && this.#ownership.of(path).length === 0
  }

  #mayCreate(path: string): boolean {
    if (this.#writable.length === 0) return false
    const owning = this.#ownership.of(path)
    const needed = modulesNeededFor(path, owning)
    return (
      owning.length > 0 &&
      !isReserved(path) &&
      !isGitMetadata(path) &&
      needed.every((module) => this.#modules.includes(module))
    )
  }

  #isAllowed(path: string): boolean {
    if (this.#allowed.length === 0) return false
    return isAllowed(path, this.#allowed, this.#places) && !isReserved(path) && !isGitMetadata(path)
  }

  #foldersOfPatterns() {
    if (this.#patternFolders) return this.#patternFolders
    const [shallow, deep] = [new Set<string>(), new Set<string>()]
    for (const { kind, path } of this.#writable) {
      if (kind === 'entry' && !isDirectoryEntry(path)) shallow.add(parentOf(path))
      if (kind !== 'pattern') continue
      const { folder, isDeep } = patternFolder(path)
      ;(isDeep ? deep : shallow).add(folder)
    }
    this.#patternFolders = { shallow, deep }
    return this.#patternFolders
  }
}

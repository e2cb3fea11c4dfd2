import type { PathBinding } from '#schemas/grant'
import { append } from '../collections.ts'
import { foldersAbove, isDirectoryEntry, parentOf, pathProblem } from '../files/paths.ts'
import { looksSecret } from '../secrets/secret-paths.ts'
import { covers, isGitMetadata, isReserved } from './entries.ts'
import { patternFolder, patternMatcher } from './patterns.ts'
import { isNeverOpen } from './protected-paths.ts'

export type { PathBinding }

/** How `trees` names the whole project. */
export const ROOT_TREE = './'

interface Pattern<Binding> {
  binding: Binding
  matches?: (path: string) => boolean
}

/**
 * The one answer to "who owns this path", also for a path that does not exist yet. It goes by names
 * alone, so a caller that has a worktree must leave out what Git ignores.
 */
export class Ownership<Binding extends PathBinding = PathBinding> {
  readonly #entries = new Map<string, Binding[]>()
  /** By the folder that holds their matches, so that a path is tried against few of them. */
  readonly #patterns = new Map<string, Pattern<Binding>[]>()
  readonly #trees = new Map<string, Binding[]>()
  readonly #excluded: Set<string>
  /** The folders above the last path, and their entries. Most paths lie beside the one before them. */
  #last = { parent: '', above: [] as string[], entries: [] as Binding[] }

  /** No pattern or tree binds the files and folders in `excluded`. */
  constructor(bindings: Iterable<Binding>, excluded: Iterable<string> = []) {
    this.#excluded = new Set(excluded)
    for (const binding of bindings) {
      if (binding.kind === 'entry') append(this.#entries, binding.path, binding)
      else if (binding.kind === 'tree') append(this.#trees, folderOf(binding), binding)
      else append(this.#patterns, folderOf(binding), { binding })
    }
  }

  /**
   * The bindings that own `path`: its entries, narrowest first, else its patterns, else its deepest
   * tree. A `path` that ends in `/` asks about the new files of a folder.
   */
  of(path: string): Binding[] {
    const { above, entries } = this.#foldersAbove(path)
    const byEntry = this.#entries.get(path)?.slice() ?? []
    for (const entry of entries) if (covers(entry.path, path)) byEntry.push(entry)
    if (byEntry.length > 0 || this.#patterns.size + this.#trees.size === 0) return byEntry
    if (!this.#mayMatch(path, above)) return []

    const folders = [...(isDirectoryEntry(path) ? [path] : []), ...above, '']
    const byPattern = isDirectoryEntry(path) ? [] : this.#matching(path, folders)
    if (byPattern.length > 0) return byPattern
    return this.#trees.get(folders.find((folder) => this.#trees.has(folder)) ?? '') ?? []
  }

  #foldersAbove(path: string) {
    const parent = parentOf(path)
    if (parent !== this.#last.parent) {
      const above = foldersAbove(path)
      const entries = above.flatMap((folder) => this.#entries.get(folder) ?? [])
      this.#last = { parent, above, entries }
    }
    return this.#last
  }

  #mayMatch(path: string, above: string[]): boolean {
    if (isReserved(path) || isGitMetadata(path) || pathProblem(path) || looksSecret(path))
      return false
    return !this.#excluded.has(path) && !above.some((folder) => this.#excluded.has(folder))
  }

  #matching(path: string, folders: string[]): Binding[] {
    const found: Binding[] = []
    for (const folder of folders) {
      for (const pattern of this.#patterns.get(folder) ?? []) {
        pattern.matches ??= patternMatcher(pattern.binding.path)
        if (pattern.matches(path)) found.push(pattern.binding)
      }
    }
    return found
  }
}

/** The deepest folder that holds all that a binding can bind; `''` for the project root. */
export function folderOf({ kind, path }: Pick<PathBinding, 'kind' | 'path'>): string {
  if (kind === 'pattern') return patternFolder(path).folder
  if (path === ROOT_TREE) return ''
  return isDirectoryEntry(path) ? path : parentOf(path)
}

/**
 * The Modules that a task must have in order to write `path`, given the bindings that own it. That
 * is every owner but those that have opened it.
 */
export function modulesNeededFor(path: string, owning: PathBinding[]): string[] {
  const isClosed = ({ open }: PathBinding) => !open || isNeverOpen(path)
  // Among one Module's entries the narrowest counts, so an open file may lie in a closed folder.
  const counts = (binding: PathBinding) =>
    binding.kind !== 'entry' || binding === owning.find(({ module }) => module === binding.module)
  return [...new Set(owning.filter((it) => counts(it) && isClosed(it)).map(({ module }) => module))]
}

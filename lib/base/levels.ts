import type { GrantEntry, Level } from '#schemas/grant'
import { covers } from './coverage.ts'
import { foldersAbove, isDirectoryEntry } from './paths.ts'

export type Access = Level | 'none'

export const RANK: Record<Access, number> = { none: 0, names: 1, ro: 2, rw: 3 }

/** The one answer to "what may be done with this path", for the view, the hook and the audit. */
export class Levels {
  readonly #entries = new Map<string, Level>()

  constructor(entries: Iterable<GrantEntry>) {
    for (const { path, level } of entries) this.#entries.set(path, level)
  }

  /** The path's exact entry, else the longest directory entry that covers it. */
  entryFor(path: string): GrantEntry | undefined {
    const exact = this.exact(path)
    if (exact) return { path, level: exact }
    for (const folder of foldersAbove(path)) {
      const level = this.#entries.get(folder)
      if (level && covers(folder, path)) return { path: folder, level }
    }
    return undefined
  }

  of(path: string): Access {
    return this.exact(path) ?? this.entryFor(path)?.level ?? 'none'
  }

  exact(path: string): Level | undefined {
    return this.#entries.get(path)
  }

  /** Why a worker may not write the file at `path`, in words that tell it what to do instead. */
  whyNotWritable(path: string): string {
    const level = this.of(path)
    if (level === 'ro') return `${path} is read-only under this grant`
    if (level === 'names') return `${path} is known by name only under this grant`
    const skippedBy = foldersAbove(path).find((folder) => this.exact(folder) === 'rw')
    if (skippedBy === undefined || isDirectoryEntry(path)) return `${path} is outside this grant`
    return `${path} has a name that the entry ${skippedBy} skips, so it needs an entry of its own`
  }
}

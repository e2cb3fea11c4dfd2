import type { ErrorCode } from '../../base/errors/codes.ts'
import { type Location, Refusal } from '../../base/errors/refusal.ts'
import { isWithin, parentOf, withoutSlash } from '../../base/files/paths.ts'
import { isProtected } from '../../base/ownership/protected-paths.ts'
import { isSettingsFile, repairRemedy } from '../../base/text/repair-remedy.ts'
import { decodeText } from '../../base/text/text.ts'
import type { GitWatch } from './git-watch.ts'
import { requireWithin } from './limits.ts'

export type Kind = 'file' | 'folder' | 'link' | 'other' | 'missing'

/** What Git tracks or would add, in no order. */
export interface Listing {
  /** Regular files that exist. */
  files: string[]
  /** Submodules and nested repositories. */
  repositories: string[]
}

/** The project's files as the Specs see them: those of a worktree, or of a commit. */
export abstract class Tree {
  /** The worktree, or the one through which the commit is read. */
  abstract readonly root: string
  /** The revision that the files are read from. Undefined for a worktree. */
  abstract readonly commit: string | undefined
  /** The files that have been written or removed in memory only. */
  readonly edited: ReadonlySet<string> = new Set()
  readonly #folderKinds = new Map<string, Kind>([['', 'folder']])
  #listing: Promise<Listing> | undefined

  /** Whether this is a worktree just as it is on disk. */
  readonly isWorktree: boolean = false

  /** What is at `path` itself, given that every folder above it is a real one. */
  protected abstract kindOfLeaf(path: string): Kind

  /** The content of a path whose kind is `file`. */
  abstract content(path: string): Buffer

  /** The number of bytes in that content. */
  protected abstract size(path: string): number

  /** The paths that Git tracks, sorted. A symbolic link or a submodule is one path. */
  abstract tracked(): Promise<string[]>

  /** The new paths that Git does not ignore, without what tools leave behind. */
  abstract untracked(): Promise<string[]>

  /** The regular files that the directory entries `folders` cover. One may come twice. */
  abstract covered(folders: string[]): Promise<string[]>

  /** Those of `paths` that Git ignores, and that no directory entry therefore covers. */
  abstract ignored(paths: string[]): Promise<Set<string>>

  /** Those of the exact entries `paths` that no worker may be given, because Git ignores them. */
  ignoredEntries(paths: string[]): Promise<Set<string>> {
    return this.ignored(paths.filter((path) => this.kind(path) !== 'link'))
  }

  /** Whether the content of `path` is that of the file on disk, if there is one. */
  isOnDisk(_path: string): boolean {
    return this.isWorktree
  }

  /** Has Git look for changed files, if that saves time. The first call starts it. */
  async watch(): Promise<GitWatch | undefined> {
    return undefined
  }

  /** The tracked paths that configure an agent, a Git hook or CI. */
  async trackedProtected(): Promise<string[]> {
    return (await this.tracked()).filter((path) => isProtected(path))
  }

  /** False if `path` is certainly in none of the listing's `repositories`, which spares making that. */
  async mayLieInRepository(_path: string): Promise<boolean> {
    return true
  }

  /** Like `listing`, but it may leave out the folders in which no Module can bind anything. */
  bindableListing(): Promise<Listing> {
    return this.listing()
  }

  listing(): Promise<Listing> {
    this.#listing ??= Promise.all([this.tracked(), this.untracked()]).then((lists) => {
      const listing: Listing = { files: [], repositories: [] }
      // During a merge, Git lists a file with a conflict several times.
      for (const path of new Set(lists.flat())) {
        const kind = this.kind(path)
        if (kind === 'file') listing.files.push(path)
        else if (kind === 'folder') listing.repositories.push(path)
      }
      // A tracked file that has become a folder is not a repository.
      listing.repositories = listing.repositories.filter(
        (folder) => !listing.files.some((file) => isWithin(file, folder)),
      )
      return listing
    })
    return this.#listing
  }

  /** The content of a text file, as if it had been saved without BOM and CRLF. */
  text(path: string): string {
    return decodeText(this.#limitedContent(path), path)
  }

  /** Announces the files that will be read next, so that a commit's tree can fetch them in one call. */
  async prefetch(_paths: string[]): Promise<void> {}

  /** A path with a symbolic link anywhere on its way is a `link`. */
  kind(path: string): Kind {
    const above = this.#folderKind(parentOf(path))
    if (above === 'folder') return this.kindOfLeaf(withoutSlash(path))
    return above === 'link' ? 'link' : 'missing'
  }

  /** The content of a file that must be there. `missing` shapes the refusal when it is not. */
  require(path: string, missing: { code: ErrorCode; remedy: string; location?: Location }): Buffer {
    const kind = this.kind(path)
    if (kind === 'file') return this.#limitedContent(path)
    const remedy = kind !== 'missing' && isSettingsFile(path) ? repairRemedy(path) : missing.remedy
    const detail = `${path} ${NOT_A_FILE[kind]}`
    throw new Refusal({ location: { path }, ...missing, detail, remedy })
  }

  #limitedContent(path: string): Buffer {
    requireWithin(path.endsWith('.md') ? 'readingBytes' : 'fileBytes', this.size(path), { path })
    return this.content(path)
  }

  #folderKind(folder: string): Kind {
    const known = this.#folderKinds.get(folder)
    if (known) return known
    const kind = this.kind(folder)
    this.#folderKinds.set(folder, kind)
    return kind
  }
}

export const NOT_A_FILE: Record<Exclude<Kind, 'file'>, string> = {
  missing: 'does not exist',
  folder: 'is a folder, not a file',
  link: 'is reached through a symbolic link',
  other: 'is not a regular file',
}

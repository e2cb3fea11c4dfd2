import { join } from 'node:path'
import { rememberUntilChanged } from '../../base/cache/remember.ts'
import { firstFrom } from '../../base/collections.ts'
import { digest } from '../../base/files/digest.ts'
import { isDirectoryEntry } from '../../base/files/paths.ts'
import { listIndexEntries } from '../../base/git/list-files.ts'
import { SUBMODULE_MODE } from '../../base/git/objects.ts'
import { isProtected } from '../../base/ownership/protected-paths.ts'
import { findOwnGitFolder } from '../../base/project/git-folders.ts'

interface TrackedPaths {
  /** Sorted, and joined with NUL, since one string loads faster than many. */
  paths: string
  submodules: string[]
  protectedPaths: string[]
  /** Those that are marked skip-worktree or assume-unchanged, so that Git does not look at them. */
  unwatched: string[]
  digest: string
}

/**
 * What Git tracks, and so does not ignore. Reading Git's index is ten times faster than having Git
 * search the worktree for ignored files.
 */
export class GitIndex {
  readonly tracked: TrackedPaths
  #files: string[] | undefined
  /** Where the next path is likely to be, since a walk asks in nearly sorted order. */
  #cursor = 0

  static async of(root: string): Promise<GitIndex> {
    const tracked = await rememberUntilChanged(root, 'tracked', '', async () => ({
      value: await readTrackedPaths(root),
      files: [gitIndexFile(root)],
    }))
    return new GitIndex(tracked)
  }

  private constructor(tracked: TrackedPaths) {
    this.tracked = tracked
  }

  get files(): string[] {
    this.#files ??= this.tracked.paths === '' ? [] : this.tracked.paths.split('\0')
    return this.#files
  }

  /** Whether `path` is a tracked file or, with a trailing slash, a folder that holds one. */
  tracks(path: string): boolean {
    const { files } = this
    if (files[this.#cursor] === path) return ++this.#cursor > 0
    const isFolder = isDirectoryEntry(path)
    if (isFolder && files[this.#cursor]?.startsWith(path)) return true
    this.#cursor = firstFrom(files, path)
    if (isFolder) return files[this.#cursor]?.startsWith(path) ?? false
    return files[this.#cursor] === path && ++this.#cursor > 0
  }
}

export function gitIndexFile(root: string): string {
  return join(findOwnGitFolder(root), 'index')
}

async function readTrackedPaths(root: string): Promise<TrackedPaths> {
  const entries = await listIndexEntries(root)
  const select = (isWanted: (entry: (typeof entries)[number]) => boolean) =>
    entries.filter(isWanted).map(({ path }) => path)
  const files = select(() => true).sort()
  const paths = files.join('\0')
  const submodules = select(({ mode }) => mode === SUBMODULE_MODE)
  return {
    paths,
    submodules,
    protectedPaths: files.filter((path) => isProtected(path)),
    unwatched: select(({ isWatched }) => !isWatched),
    digest: digest(`${paths}\0\0${submodules.join('\0')}`),
  }
}

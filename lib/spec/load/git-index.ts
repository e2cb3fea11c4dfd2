import { firstFrom } from '../../base/collections.ts'
import { isDirectoryEntry, withoutSlash } from '../../base/files/paths.ts'
import { matchIgnoreRules } from '../../base/git/ignore-rules.ts'
import { listTrackedFiles } from '../../base/git/list-files.ts'

/**
 * What Git tracks, and so does not ignore. Reading the index is ten times faster than having Git
 * search the worktree for ignored files.
 */
export class GitIndex {
  readonly #root: string
  readonly files: string[]
  /** Where the next path is likely to be, since a walk asks in nearly sorted order. */
  #cursor = 0

  static async of(root: string): Promise<GitIndex> {
    return new GitIndex(root, await listTrackedFiles(root))
  }

  private constructor(root: string, files: string[]) {
    this.#root = root
    this.files = files.sort()
  }

  /** Whether `path` is a tracked file or, with a trailing slash, a folder that holds one. */
  tracks(path: string): boolean {
    const isFolder = isDirectoryEntry(path)
    const fits = (file = '') => (isFolder ? file.startsWith(path) : file === path)
    if (!fits(this.files[this.#cursor])) {
      this.#cursor = firstFrom(this.files, path)
      if (!fits(this.files[this.#cursor])) return false
    }
    if (!isFolder) this.#cursor++
    return true
  }

  async ignored(paths: string[]): Promise<Set<string>> {
    const untracked = paths.filter((path) => !this.tracks(path))
    // With its slash, a folder would match the rule "folder/*", which is about what it holds.
    const matches = await matchIgnoreRules(this.#root, untracked.map(withoutSlash))
    return new Set(untracked.filter((path) => matches.has(withoutSlash(path))))
  }
}

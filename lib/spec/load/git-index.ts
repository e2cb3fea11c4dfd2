import { gitList } from '../../base/git.ts'
import { matchingIgnoreRules } from '../../base/git-queries.ts'
import { parentOf, withoutSlash } from '../../base/paths.ts'

/**
 * What Git tracks, and so does not ignore. Reading the index is ten times faster than having Git
 * search the worktree for ignored files.
 */
export class GitIndex {
  readonly #root: string
  /** The files, and with a trailing slash the folders that hold any. */
  readonly #paths = new Set([''])

  static async of(root: string): Promise<GitIndex> {
    return new GitIndex(root, await gitList(root, ['ls-files', '-z']))
  }

  private constructor(root: string, files: string[]) {
    this.#root = root
    for (const file of files) {
      for (let path = file; !this.#paths.has(path); path = parentOf(path)) this.#paths.add(path)
    }
  }

  tracks(path: string): boolean {
    return this.#paths.has(path)
  }

  async ignored(paths: string[]): Promise<Set<string>> {
    const untracked = paths.filter((path) => !this.tracks(path))
    // With its slash, a folder would match the rule "folder/*", which is about what it holds.
    const matches = await matchingIgnoreRules(this.#root, untracked.map(withoutSlash))
    return new Set(untracked.filter((path) => matches.has(withoutSlash(path))))
  }
}

import { type Dirent, readFileSync } from 'node:fs'
import { firstFrom } from '../../base/collections.ts'
import { listIfPresent } from '../../base/files.ts'
import { matchingIgnoreRules } from '../../base/git-queries.ts'
import { parentOf } from '../../base/paths.ts'
import { type Kind, Tree } from './tree.ts'
import { worktreeFiles } from './worktree-files.ts'

export class WorktreeTree extends Tree {
  readonly root: string
  readonly #listed = new Set<string>()
  readonly #kinds = new Map<string, Kind>()

  constructor(root: string) {
    super()
    this.root = root
  }

  /** Has Git list the files now, on another core, while the caller reads the Specs. */
  expectListing(): this {
    this.files().catch(() => {})
    return this
  }

  /** Documents lie side by side, so one listing of their folder spares a `stat` for each. */
  protected kindOfLeaf(path: string): Kind {
    const folder = parentOf(path)
    if (!this.#listed.has(folder)) {
      for (const entry of listIfPresent(`${this.root}/${folder}`))
        this.#kinds.set(folder + entry.name, kindOf(entry))
      this.#listed.add(folder)
    }
    return this.#kinds.get(path) ?? 'missing'
  }

  content(path: string): Buffer {
    return readFileSync(`${this.root}/${path}`)
  }

  protected listFiles(): Promise<string[]> {
    return worktreeFiles(this.root, (path) => this.kind(path))
  }

  async ignored(paths: string[]): Promise<Set<string>> {
    const files = await this.files()
    const unlisted = paths.filter((path) => files[firstFrom(files, path)] !== path)
    return matchingIgnoreRules(this.root, unlisted)
  }
}

function kindOf(entry: Dirent): Kind {
  if (entry.isFile()) return 'file'
  if (entry.isDirectory()) return 'folder'
  return entry.isSymbolicLink() ? 'link' : 'other'
}

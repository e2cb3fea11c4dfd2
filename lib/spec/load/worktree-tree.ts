import { readdirSync, readFileSync } from 'node:fs'
import { skipsFile, skipsFolder } from '../../base/coverage.ts'
import { statIfPresent } from '../../base/files.ts'
import { ignoredEntries } from '../../base/git-queries.ts'
import { foldersAbove } from '../../base/paths.ts'
import { type Kind, Tree } from './tree.ts'

export class WorktreeTree extends Tree {
  readonly root: string
  #ignored: Promise<Set<string>> | undefined

  constructor(root: string) {
    super()
    this.root = root
  }

  /** Has Git list what it ignores now, on another core, while the caller reads the Specs. */
  expectListing(): this {
    this.#ignoredEntries().catch(() => {})
    return this
  }

  protected kindOfLeaf(path: string): Kind {
    const stats = statIfPresent(`${this.root}/${path}`)
    if (!stats) return 'missing'
    if (stats.isFile()) return 'file'
    if (stats.isDirectory()) return 'folder'
    return stats.isSymbolicLink() ? 'link' : 'other'
  }

  content(path: string): Buffer {
    return readFileSync(`${this.root}/${path}`)
  }

  async covered(folder: string): Promise<string[]> {
    if (this.kind(folder) !== 'folder') return []
    const ignored = await this.#ignoredEntries()
    if ([folder, ...foldersAbove(folder)].some((path) => ignored.has(path))) return []
    const files: string[] = []
    const pending = [folder]
    for (const current of pending) {
      for (const entry of readdirSync(`${this.root}/${current}`, { withFileTypes: true })) {
        const path = current + entry.name
        if (entry.isFile()) {
          if (!skipsFile(entry.name) && !ignored.has(path)) files.push(path)
        } else if (entry.isDirectory() && !skipsFolder(entry.name) && !ignored.has(`${path}/`)) {
          pending.push(`${path}/`)
        }
      }
    }
    return files
  }

  #ignoredEntries(): Promise<Set<string>> {
    this.#ignored ??= ignoredEntries(this.root)
    return this.#ignored
  }
}

/** A worktree as it would be with `drafts` written, to try a change before making it. */
export class DraftTree extends WorktreeTree {
  readonly #drafts: Map<string, string>
  readonly #folders: Set<string>

  constructor(root: string, drafts: Map<string, string>) {
    super(root)
    this.#drafts = drafts
    this.#folders = new Set([...drafts.keys()].flatMap(foldersAbove))
  }

  protected override kindOfLeaf(path: string): Kind {
    const kind = super.kindOfLeaf(path)
    if (kind !== 'missing') return kind
    if (this.#drafts.has(path)) return 'file'
    return this.#folders.has(`${path}/`) ? 'folder' : 'missing'
  }

  override content(path: string): Buffer {
    const draft = this.#drafts.get(path)
    return draft === undefined ? super.content(path) : Buffer.from(draft)
  }
}

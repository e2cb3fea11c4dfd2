import { foldersAbove } from '../../base/files/paths.ts'
import { decodeText } from '../../base/text/text.ts'
import { type Kind, Tree } from '../load/tree.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'

/** A tree as it would be after some edits, for checking a change before it is written. */
export class EditedTree extends Tree {
  readonly root: string
  readonly commit: string | undefined
  override readonly edited: ReadonlySet<string>
  readonly #tree: Tree
  readonly #contents: Map<string, string>
  readonly #folders: Set<string>

  /** `original` is a tree, or the root of a worktree. */
  constructor(
    original: Tree | string,
    contents: Map<string, string>,
    removed: Iterable<string> = [],
  ) {
    super()
    this.#tree = typeof original === 'string' ? new WorktreeTree(original) : original
    this.root = this.#tree.root
    this.commit = this.#tree.commit
    this.#contents = new Map(contents)
    this.edited = new Set([...contents.keys(), ...removed])
    this.#folders = new Set([...contents.keys()].flatMap(foldersAbove))
  }

  protected kindOfLeaf(path: string): Kind {
    if (this.edited.has(path) && !this.#contents.has(path)) return 'missing'
    const kind = this.#tree.kind(path)
    if (kind !== 'missing') return kind
    if (this.#contents.has(path)) return 'file'
    return this.#folders.has(`${path}/`) ? 'folder' : 'missing'
  }

  content(path: string): Buffer {
    const content = this.#contents.get(path)
    return content === undefined ? this.#tree.content(path) : Buffer.from(content)
  }

  override text(path: string): string {
    return this.#contents.has(path) ? decodeText(this.content(path), path) : this.#tree.text(path)
  }

  protected size(path: string): number {
    return this.content(path).length
  }

  override isOnDisk(path: string): boolean {
    return !this.#contents.has(path) && this.#tree.isOnDisk(path)
  }

  override watch() {
    return this.#tree.watch()
  }

  override prefetch(paths: string[]) {
    return this.#tree.prefetch(paths)
  }

  tracked() {
    return this.#tree.tracked()
  }

  untracked() {
    return this.#tree.untracked()
  }

  covered(folders: string[]) {
    return this.#tree.covered(folders)
  }

  ignored(paths: string[]) {
    return this.#tree.ignored(paths)
  }

  override ignoredEntries(paths: string[]) {
    return this.#tree.ignoredEntries(paths)
  }
}

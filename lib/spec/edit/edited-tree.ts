import { foldersAbove } from '../../base/files/paths.ts'
import { decodeText } from '../../base/text/text.ts'
import type { Kind } from '../load/tree.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'

/** A worktree as it would be after some edits, for checking a change before it is written. */
export class EditedTree extends WorktreeTree {
  readonly #contents: Map<string, string>
  readonly #folders: Set<string>

  constructor(root: string, contents: Map<string, string>) {
    super(root)
    this.#contents = contents
    this.#folders = new Set([...contents.keys()].flatMap(foldersAbove))
  }

  protected override kindOfLeaf(path: string): Kind {
    const kind = super.kindOfLeaf(path)
    if (kind !== 'missing') return kind
    if (this.#contents.has(path)) return 'file'
    return this.#folders.has(`${path}/`) ? 'folder' : 'missing'
  }

  override content(path: string): Buffer {
    const content = this.#contents.get(path)
    return content === undefined ? super.content(path) : Buffer.from(content)
  }

  override text(path: string): string {
    return decodeText(this.content(path), path)
  }
}

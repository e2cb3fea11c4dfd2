import { foldersAbove } from '../../base/files/paths.ts'
import { decodeText } from '../../base/text/text.ts'
import type { Kind } from '../load/tree.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'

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

  override text(path: string): string {
    return decodeText(this.content(path), path)
  }
}

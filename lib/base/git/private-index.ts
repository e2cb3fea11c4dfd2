import { statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { copyToNewFile, readIfPresent } from '../files/files.ts'
import { Scratch } from '../files/scratch.ts'
import { findOwnGitFolder } from '../project/git-folders.ts'

/**
 * A temporary index for the worktree at `root`, which the operations of this folder accept in place
 * of the root. It starts empty. No failure and no kill can leave the user's own index half changed.
 */
export class PrivateIndex implements Disposable {
  readonly root: string
  readonly scratch = new Scratch()
  readonly env = { GIT_INDEX_FILE: join(this.scratch.path, 'index') }
  /** Git would write the other half of a split index into the repository, and leave it there. */
  readonly settings = ['core.splitIndex=false']

  constructor(root: string) {
    this.root = root
  }

  /** Fills it with what the worktree's own index holds. A new repository has no index yet. */
  copyWorktreeIndex(): void {
    const source = join(findOwnGitFolder(this.root), 'index')
    const stats = statSync(source, { throwIfNoEntry: false })
    if (!stats) return
    copyToNewFile(source, this.env.GIT_INDEX_FILE)
    // Git rereads each file that is as new as the index, since it may have changed in that same second.
    const written = Math.floor(stats.mtimeMs / 1000)
    utimesSync(this.env.GIT_INDEX_FILE, written, written)
  }

  /** False spares a start of Git. Before version 4, an index has each path whole, unless it is split or sparse. */
  mayHold(path: string): boolean {
    const bytes = readIfPresent(this.env.GIT_INDEX_FILE)
    if (!bytes) return false
    const isPlain =
      bytes.readUInt32BE(4) < 4 && !bytes.includes('link\0') && !bytes.includes('sdir\0')
    return !isPlain || bytes.includes(path)
  }

  [Symbol.dispose](): void {
    this.scratch[Symbol.dispose]()
  }
}

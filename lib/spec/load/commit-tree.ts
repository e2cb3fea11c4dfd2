import { firstFrom } from '../../base/collections.ts'
import { computeBlobId } from '../../base/git/blob-ids.ts'
import { selectIgnored } from '../../base/git/ignore-rules.ts'
import {
  LINK_MODE,
  listTree,
  readBlobs,
  SUBMODULE_MODE,
  type TreeEntry,
} from '../../base/git/objects.ts'
import { requireCommit } from '../../base/git/revisions.ts'
import { covers } from '../../base/ownership/entries.ts'
import { type Kind, type Listing, Tree } from './tree.ts'

const COMMIT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/

const KIND_OF_MODE: Record<string, Kind> = {
  [SUBMODULE_MODE]: 'folder',
  [LINK_MODE]: 'link',
}

/** The files of one commit. Only what was prefetched can be read. */
export class CommitTree extends Tree {
  readonly root: string
  readonly commit: string
  /** Both are sorted by path. Searching them takes less time than filling a map would. */
  readonly #entries: TreeEntry[]
  readonly #paths: string[]
  /** Where the next path is likely to be, since most callers ask in sorted order. */
  #cursor = 0
  #listing: Listing | undefined
  readonly #contents = new Map<string, Buffer | undefined>()

  /** A delivery reads its base several times, and what a commit id stands for never changes. */
  static #last: CommitTree | undefined

  static async of(root: string, revision: string): Promise<CommitTree> {
    const last = CommitTree.#last
    if (last?.root === root && last.commit === revision) return last
    try {
      const entries = await listTree(root, `${revision}^{commit}`)
      const tree = new CommitTree(root, revision, entries)
      if (COMMIT_ID.test(revision)) CommitTree.#last = tree
      return tree
    } catch (error) {
      // A name that is no commit gets a refusal of its own.
      await requireCommit(root, revision)
      throw error
    }
  }

  private constructor(root: string, commit: string, entries: TreeEntry[]) {
    super()
    this.root = root
    this.commit = commit
    this.#entries = entries.sort((left, right) => (left.path < right.path ? -1 : 1))
    this.#paths = entries.map(({ path }) => path)
  }

  protected kindOfLeaf(path: string): Kind {
    const entry = this.#entryAt(path)
    if (entry) return kindOf(entry)
    const below = this.#paths[firstFrom(this.#paths, `${path}/`)]
    return below?.startsWith(`${path}/`) ? 'folder' : 'missing'
  }

  /** Whether the file at `path` has exactly this content. If so, it need not be fetched any more. */
  has(path: string, content: Buffer): boolean {
    const entry = this.#entryAt(path)
    if (!entry || kindOf(entry) !== 'file') return false
    const format = entry.object.length === 40 ? 'sha1' : 'sha256'
    const isSame = computeBlobId(content, format) === entry.object
    if (isSame) this.#contents.set(path, content)
    return isSame
  }

  override async prefetch(paths: string[]): Promise<void> {
    const wanted = paths.filter((path) => !this.#contents.has(path) && this.kind(path) === 'file')
    const blobs = await readBlobs(
      this.root,
      wanted.map((path) => this.#entryAt(path)?.object ?? ''),
    )
    for (const [index, path] of wanted.entries()) this.#contents.set(path, blobs[index])
  }

  content(path: string): Buffer {
    const content = this.#contents.get(path)
    if (content) return content
    throw new Error(`${path} was not fetched from the commit`)
  }

  protected size(path: string): number {
    return this.content(path).length
  }

  async tracked(): Promise<string[]> {
    return this.#paths
  }

  override async listing(): Promise<Listing> {
    const pathsOf = (kind: Kind) =>
      this.#entries.filter((entry) => kindOf(entry) === kind).map(({ path }) => path)
    this.#listing ??= { files: pathsOf('file'), repositories: pathsOf('folder') }
    return this.#listing
  }

  async untracked(): Promise<string[]> {
    return []
  }

  async covered(folders: string[]): Promise<string[]> {
    const files: string[] = []
    for (const folder of folders) {
      for (let at = firstFrom(this.#paths, folder); this.#paths[at]?.startsWith(folder); at++) {
        const entry = this.#entries[at] as TreeEntry
        if (kindOf(entry) === 'file' && covers(folder, entry.path)) files.push(entry.path)
      }
    }
    return files
  }

  async ignored(): Promise<Set<string>> {
    return new Set()
  }

  /** The commit lacks such a file, but its grant may be used on the worktree, which has it. */
  override ignoredEntries(paths: string[]): Promise<Set<string>> {
    return selectIgnored(
      this.root,
      paths.filter((path) => this.kind(path) === 'missing'),
    )
  }

  #entryAt(path: string): TreeEntry | undefined {
    if (this.#paths[this.#cursor] !== path && this.#paths[++this.#cursor] !== path) {
      this.#cursor = firstFrom(this.#paths, path)
    }
    return this.#paths[this.#cursor] === path ? this.#entries[this.#cursor] : undefined
  }
}

function kindOf({ mode }: TreeEntry): Kind {
  return KIND_OF_MODE[mode] ?? 'file'
}

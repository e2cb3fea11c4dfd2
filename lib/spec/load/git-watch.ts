/**
 * Lets Git tell which files are unchanged. It compares their stamps with those in its index several
 * times faster than Node can, and on another core. Git counts whole seconds, and skips some files, so it
 * is believed only about a file that it watches and that was already old when Concorde read it.
 */
import {
  areUnchanged,
  changeTimeIn,
  type Stamps,
  stampFiles,
  statForStamp,
} from '../../base/cache/stamps.ts'
import { isIndexOn } from '../../base/cache/store.ts'
import { listPathsWithOtherStamps } from '../../base/git/diff.ts'
import { GitIndex, gitIndexFile } from './git-index.ts'

/** Git's index has about 100 bytes for each file. With fewer files, starting Git costs more than it saves. */
const LARGE_INDEX_BYTES = 200_000
const OLD_ENOUGH_MS = 2050
const FEW_DOUBTED = 100

export interface Watched {
  /** Git's answers can be compared only while its index stays as it is. */
  indexStamp: Stamps
  /** The files about which Git cannot be believed. */
  doubted: string[]
}

export class GitWatch {
  readonly #indexFile: string
  readonly #index: GitIndex
  readonly #changed: string[]
  readonly #askedAt: number

  /** Undefined for a small project. */
  static async start(root: string): Promise<GitWatch | undefined> {
    const file = gitIndexFile(root)
    if (!isIndexOn() || (statForStamp(file)?.size ?? 0) < LARGE_INDEX_BYTES) return undefined
    const askedAt = Date.now()
    const [changed, index] = await Promise.all([listPathsWithOtherStamps(root), GitIndex.of(root)])
    return new GitWatch(file, index, changed, askedAt)
  }

  private constructor(indexFile: string, index: GitIndex, changed: string[], askedAt: number) {
    this.#indexFile = indexFile
    this.#index = index
    this.#changed = changed
    this.#askedAt = askedAt
  }

  /** Of the files that `watched` describes, those that may have changed since. Undefined if any may. */
  listDoubted(watched: Watched | undefined): Set<string> | undefined {
    if (!watched || !areUnchanged([this.#indexFile], watched.indexStamp)) return undefined
    return new Set([...watched.doubted, ...this.#changed])
  }

  mayLearnMore(doubted: Set<string> | undefined): boolean {
    return doubted === undefined || doubted.size > FEW_DOUBTED
  }

  describe(paths: string[], stamps: Stamps): Watched | undefined {
    const indexStamp = stampFiles([this.#indexFile], this.#askedAt)
    if (indexStamp.includes(Number.NaN)) return undefined
    const unseen = new Set([...this.#changed, ...this.#index.tracked.unwatched])
    const isBelieved = (path: string, position: number) =>
      this.#index.tracks(path) &&
      changeTimeIn(stamps, position) < this.#askedAt - OLD_ENOUGH_MS &&
      !unseen.has(path)
    return { indexStamp, doubted: paths.filter((path, position) => !isBelieved(path, position)) }
  }
}

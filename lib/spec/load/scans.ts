/**
 * Keeps what a scan makes of each file in the index. A file is read again only if its stamp has changed,
 * and scanned again only if its content has, so another worktree or a commit gains from it too.
 */
import { findIndexedProject } from '../../base/cache/remember.ts'
import {
  copyStamp,
  createStamps,
  matchesStamp,
  type Stamps,
  setStamp,
  statForStamp,
} from '../../base/cache/stamps.ts'
import { readCache, writeCache } from '../../base/cache/store.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { digest } from '../../base/files/digest.ts'
import type { GitWatch, Watched } from './git-watch.ts'
import type { Tree } from './tree.ts'

export interface Scanner<Content extends string | Buffer, Value> {
  /** The name of its file in the index. */
  name: string
  /** All that the values depend on besides a file's path and content. */
  key?: string
  /** Undefined for a file in which there is nothing to find. */
  read(path: string): Content | undefined
  scan(content: Content, path: string): Value
  /** Gets a refusal of `read` or `scan`. Without it, the refusal is thrown. */
  onRefusal?(path: string, refusal: Refusal): void
}

export interface Scan<Value> {
  digest: string
  value: Value
}

/** By path, in no order. Other callers may have the same objects, so none may be changed. */
export interface Scans<Value> {
  key: string
  results: Map<string, Scan<Value>>
}

interface StoredScans<Value> extends Scans<Value> {
  /** Joined with NUL, since one string loads faster than many. */
  paths: string
  stamps: Stamps
  watched: Watched | undefined
}

export interface ScanOptions<Value> {
  /** The paths are only some of those that this scanner usually gets, so the index is left as it is. */
  isPartial?: boolean
  /** Spares a `stat` for each file that Git has seen to be unchanged. */
  watch?: GitWatch
  /** The scans of another version of the same files. */
  similar?: Scans<Value>
}

/** From a commit, the files must have been prefetched. */
export function scanFiles<Content extends string | Buffer, Value>(
  tree: Tree,
  scanner: Scanner<Content, Value>,
  paths: string[],
  { isPartial, watch, similar }: ScanOptions<Value> = {},
): Scans<Value> {
  const { name, key = '' } = scanner
  const project = findIndexedProject(tree.root)
  const cached = project && readCache<StoredScans<Value>>(project, name)
  const stored = cached?.key === key ? cached : undefined
  const known = [stored, similar].flatMap((each) => (each?.key === key ? each.results : []))
  const joined = paths.join('\0')
  const isSameList = stored?.paths === joined
  const positions = isSameList ? undefined : listPositions(stored?.paths)
  const doubted = watch?.listDoubted(stored?.watched)

  const stamps = createStamps(paths.length)
  const results = new Map<string, Scan<Value>>()
  let hasNews = !isSameList
  for (let position = 0; position < paths.length; position++) {
    const path = paths[position] as string
    const isOnDisk = tree.isOnDisk(path)
    const former = isOnDisk && stored ? (positions ? positions.get(path) : position) : undefined
    const isWatched = former !== undefined && doubted !== undefined && !doubted.has(path)
    const stats =
      isOnDisk && !isWatched && project ? statForStamp(`${tree.root}/${path}`) : undefined
    if (
      stored &&
      former !== undefined &&
      (isWatched || matchesStamp(stored.stamps, former, stats))
    ) {
      copyStamp(stored.stamps, former, stamps, position)
      const result = stored.results.get(path)
      if (result) results.set(path, result)
      continue
    }
    const readFrom = Date.now()
    try {
      const result = scanFile(scanner, path, known)
      if (result) results.set(path, result)
      // Without `stats`, a sparse checkout may have taken the content from Git.
      const isStamped = stats !== undefined && setStamp(stamps, position, stats, readFrom)
      hasNews ||= isStamped || result !== stored?.results.get(path)
    } catch (error) {
      if (!(error instanceof Refusal) || !scanner.onRefusal) throw error
      scanner.onRefusal(path, error)
    }
  }

  if (project && !isPartial && tree.isWorktree && (hasNews || watch?.mayLearnMore(doubted))) {
    const watched = watch?.describe(paths, stamps)
    hasNews ||= (watched?.doubted.length ?? paths.length) < (doubted?.size ?? paths.length)
    if (hasNews) writeCache(project, name, { key, results, paths: joined, stamps, watched })
  }
  return { key, results }
}

function scanFile<Content extends string | Buffer, Value>(
  scanner: Scanner<Content, Value>,
  path: string,
  known: Scans<Value>['results'][],
): Scan<Value> | undefined {
  const content = scanner.read(path)
  if (content === undefined) return undefined
  const found = digest(content)
  for (const results of known) {
    const result = results.get(path)
    if (result?.digest === found) return result
  }
  return { digest: found, value: scanner.scan(content, path) }
}

function listPositions(joined: string | undefined): Map<string, number> {
  const positions = new Map<string, number>()
  for (const path of joined?.split('\0') ?? []) positions.set(path, positions.size)
  return positions
}

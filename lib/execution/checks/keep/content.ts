/** Digests of the files that a check runs on. They are the same in every worktree that has those files. */

import { lstatSync, readFileSync, readlinkSync } from 'node:fs'
import { dirname } from 'node:path'
import { createStamps, matchesStamp, type Stamps, setStamp } from '../../../base/cache/stamps.ts'
import { readCache, writeCache } from '../../../base/cache/store.ts'
import { digest, digestOfFile, digestOfValue } from '../../../base/files/digest.ts'
import { ifReadable } from '../../../base/files/files.ts'
import { isWithin } from '../../../base/files/paths.ts'
import { MIB } from '../../../base/files/sizes.ts'
import type { Check } from '../../../base/project/checks-files.ts'
import { WORKTREE_RECORDS } from '../../../base/project/file-names.ts'
import type { Project } from '../../../base/project/project.ts'
import {
  type Entry,
  fromRaw,
  type Listing,
  onDisk,
  type RawPath,
  toRaw,
} from '../../../kernel/isolate/listing.ts'
import { BINDING } from '../../../kernel/records/binding.ts'
import type { Edits } from '../attempt/edits.ts'

/** Tools check these against the source themselves. */
const TOOL_CACHE = /(?:^|\/)(?:__pycache__|\.mypy_cache|\.ruff_cache)\//

/** Small files are read only once, for both their digest and their copy. */
const HELD_BYTES = { each: MIB / 4, all: 16 * MIB }

const INDEX_FILE = 'digests'

/** The strings are joined with NUL, since one loads faster than many. */
interface StoredDigests {
  paths: string
  stamps: Stamps
  digests: string
}

export class Content {
  /** Covers the ignored files, such as build output, by size and time. */
  readonly ofIgnored: string
  readonly #root: RawPath
  readonly #entries: [RawPath, Entry][]
  readonly #ignored: Set<RawPath>
  readonly #digests: Map<RawPath, string>

  constructor(project: Project, { entries, ignored, listedAt }: Listing) {
    this.#root = toRaw(project.root)
    this.#ignored = ignored
    this.#entries = [...entries].filter(
      ([path, stats]) => !stats.isDirectory() && !(ignored.has(path) && TOOL_CACHE.test(path)),
    )
    const built = this.#entries
      .filter(([path]) => ignored.has(path) && path !== BINDING)
      .map(([path, { size, mtimeMs }]) => `${path} ${size} ${mtimeMs}`)
    this.ofIgnored = digestOfValue(built.sort())
    this.#digests = digestFiles(
      project,
      this.#entries.filter(([path]) => !ignored.has(path)),
      listedAt,
    )
  }

  /** Covers every file that Git does not ignore, as it is after `edits`. */
  digestFor({ inputs }: Check, edits: Edits): string {
    const digests = new Map(this.#digests)
    for (const [path, source] of edits) {
      if (source !== null) digests.set(toRaw(path), digestEntry(source, lstatSync(source)))
      else if (this.#ignored.has(toRaw(path))) digests.set(toRaw(path), 'removed')
      else digests.delete(toRaw(path))
    }
    // A check that reads one of these names it in `inputs`.
    const leftOut = WORKTREE_RECORDS.filter(
      (record) => !inputs.some((input) => isWithin(record, input) || isWithin(input, record)),
    )
    const files = [...digests].filter(([path]) => !leftOut.some((each) => isWithin(path, each)))
    return digestOfValue(files.map((file) => file.join('\0')).sort())
  }

  /** Whether the files are still as they were listed, so that a copy made since has this content. */
  isUnchanged(): boolean {
    return this.#entries.every(([path, { ino, ctimeMs }]) => {
      const now = ifReadable(() => lstatSync(onDisk(this.#root, path)))
      return now?.ino === ino && now.ctimeMs === ctimeMs
    })
  }
}

/** The outermost ignored entries that a check gets, other than Concorde's own files and tools' caches. */
export function listBuildOutput({ ignored }: Listing): string[] {
  return [...ignored]
    .filter(
      (path) =>
        !ignored.has(dirname(path)) &&
        !path.startsWith('.concorde') &&
        !TOOL_CACHE.test(`${path}/`),
    )
    .map(fromRaw)
}

/** A file is not read if it has the stamp with which the index has its digest. */
function digestFiles(project: Project, files: [RawPath, Entry][], listedAt: number) {
  const root = toRaw(project.root)
  const stored = readCache<StoredDigests>(project, INDEX_FILE)
  const positions = new Map(stored?.paths.split('\0').map((path, position) => [path, position]))
  const known = stored?.digests.split('\0') ?? []
  const stamps = createStamps(files.length)
  const digests = new Map<RawPath, string>()
  let room = HELD_BYTES.all
  let hasNews = false
  for (const [position, [path, stats]] of files.entries()) {
    const isSettled = setStamp(stamps, position, stats, listedAt)
    const former = positions.get(path)
    if (stored && former !== undefined && matchesStamp(stored.stamps, former, stats)) {
      digests.set(path, known[former] as string)
      continue
    }
    if (stats.isFile() && stats.size <= Math.min(room, HELD_BYTES.each)) {
      stats.content = ifReadable(() => readFileSync(onDisk(root, path)))
      room -= stats.size
    }
    digests.set(path, digestEntry(onDisk(root, path), stats))
    hasNews ||= isSettled
  }
  if (hasNews) {
    const [paths, values] = [[...digests.keys()].join('\0'), [...digests.values()].join('\0')]
    writeCache(project, INDEX_FILE, { paths, stamps, digests: values })
  }
  return digests
}

function digestEntry(file: string | Buffer, stats: Entry): string {
  if (stats.isSymbolicLink()) return `>${readlinkSync(file, 'latin1')}`
  return `${stats.mode & 0o100 ? 'x' : '-'}${stats.content ? digest(stats.content) : ifReadable(() => digestOfFile(file))}`
}

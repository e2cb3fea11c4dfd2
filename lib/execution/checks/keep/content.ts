/** Digests of the files that a check runs on. They are the same in every worktree that has those files. */

import { lstatSync, readFileSync, readlinkSync } from 'node:fs'
import { dirname } from 'node:path'
import { digest, digestOfFile, digestOfValue } from '../../../base/files/digest.ts'
import { ifReadable } from '../../../base/files/files.ts'
import { isWithin } from '../../../base/files/paths.ts'
import { MIB } from '../../../base/files/sizes.ts'
import type { Check } from '../../../base/project/checks-files.ts'
import { WORKTREE_RECORDS } from '../../../base/project/file-names.ts'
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

export class Content {
  /** Covers the ignored files, such as build output, by size and time. */
  readonly ofIgnored: string
  readonly #root: RawPath
  readonly #entries: [RawPath, Entry][]
  readonly #ignored: Set<RawPath>
  readonly #digests = new Map<RawPath, string>()

  constructor(root: string, { entries, ignored }: Listing) {
    this.#root = toRaw(root)
    this.#ignored = ignored
    this.#entries = [...entries].filter(
      ([path, stats]) => !stats.isDirectory() && !(ignored.has(path) && TOOL_CACHE.test(path)),
    )
    const built: string[] = []
    let room = HELD_BYTES.all
    for (const [path, stats] of this.#entries) {
      if (!ignored.has(path) && stats.isFile() && stats.size <= Math.min(room, HELD_BYTES.each)) {
        stats.content = ifReadable(() => readFileSync(onDisk(this.#root, path)))
        room -= stats.size
      }
      if (!ignored.has(path)) this.#digests.set(path, digestEntry(onDisk(this.#root, path), stats))
      else if (path !== BINDING) built.push(`${path} ${stats.size} ${stats.mtimeMs}`)
    }
    this.ofIgnored = digestOfValue(built.sort())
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

function digestEntry(file: string | Buffer, stats: Entry): string {
  if (stats.isSymbolicLink()) return `>${readlinkSync(file, 'latin1')}`
  return `${stats.mode & 0o100 ? 'x' : '-'}${stats.content ? digest(stats.content) : ifReadable(() => digestOfFile(file))}`
}

/** What a check's copy of the worktree holds. All that is left out of it is decided here. */
import { lstatSync, readdirSync, type Stats } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { sum } from '../../base/collections.ts'
import { foldersAbove, withoutSlash } from '../../base/paths.ts'
import { MIB } from '../../base/sizes.ts'

/** An ignored file or folder up to this size is copied whole. */
const LARGEST_WHOLE_COPY = 256 * MIB

/** Up to this size, a link costs about as much as a copy. */
const SMALL_FILE = 128 * 1024

export interface Listing {
  /** By raw path, each folder before its content. */
  entries: Map<RawPath, Stats>
  /** The files that the copy links to, since copying them would take too long. */
  linked: Set<RawPath>
  /** The ignored files and folders that hold those. */
  linkedFrom: string[]
}

export interface ListingRules {
  /** Paths that a mount will cover, so they are not copied. */
  mounted: string[]
  /** What Git ignores. A folder ends in `/`. */
  ignored: Set<string>
  /** Whether a file must be a real copy, however large it is. */
  mustCopy(path: string): boolean
}

/** A path with one character for each byte, since a file's name need not be UTF-8. */
export type RawPath = string

export const toRaw = (path: string): RawPath => Buffer.from(path).toString('latin1')
export const toBytes = (path: RawPath) => Buffer.from(path, 'latin1')

export async function listWorktree(root: string, rules: ListingRules): Promise<Listing> {
  const top = toRaw(root)
  const mounted = new Set(rules.mounted.map(toRaw))
  const aboveMounts = new Set([...mounted].flatMap(foldersAbove).map(withoutSlash))
  const ignored = new Map(
    [...rules.ignored].map((path) => [toRaw(withoutSlash(path)), [] as File[]]),
  )
  const entries = new Map<RawPath, Stats>()

  const visit = async (folder: RawPath, ignoredFiles?: File[]) => {
    // Other checks are running, and their output and timers must not wait for this one.
    await setImmediate()
    for (const name of ifReadable(() => readdirSync(toBytes(`${top}/${folder}`), 'latin1')) ?? []) {
      const path = folder + name
      const stats = ifReadable(() => lstatSync(toBytes(`${top}/${path}`)))
      if (!stats || !isData(stats) || mounted.has(path)) continue
      // A mount below a link would land wherever the link points.
      if (aboveMounts.has(path) && !stats.isDirectory()) continue
      entries.set(path, stats)
      const group = ignoredFiles ?? ignored.get(path)
      if (stats.isDirectory()) await visit(`${path}/`, group)
      else group?.push({ path, stats })
    }
  }
  await visit('')

  const listing: Listing = { entries, linked: new Set(), linkedFrom: [] }
  for (const [holder, files] of ignored) {
    if (sum(files.map(({ stats }) => stats.size)) <= LARGEST_WHOLE_COPY) continue
    const large = files.filter(
      ({ path, stats }) => mayBeLinked(stats) && !rules.mustCopy(toBytes(path).toString()),
    )
    for (const { path } of large) listing.linked.add(path)
    if (large.length > 0) listing.linkedFrom.push(toBytes(holder).toString())
  }
  return listing
}

interface File {
  path: RawPath
  stats: Stats
}

/** A program that was started through a link would find the old files beside its original. */
function mayBeLinked(stats: Stats): boolean {
  return stats.isFile() && stats.size > SMALL_FILE && (stats.mode & 0o111) === 0
}

/** Sockets and pipes, such as a development server leaves, cannot be copied. */
export function isData(stats: Stats): boolean {
  return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink()
}

/** Undefined for what we may not read, and for what has gone since it was listed. */
export function ifReadable<Value>(read: () => Value): Value | undefined {
  try {
    return read()
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException
    if (['EACCES', 'ENOENT', 'ENOTDIR'].includes(code)) return undefined
    throw error
  }
}

/** Decides which files go into a check's copy of the worktree. */

import { lstatSync, readdirSync, type Stats } from 'node:fs'
import { sum } from '../../base/collections.ts'
import { ifReadable } from '../../base/files/files.ts'
import { foldersAbove, withoutSlash } from '../../base/files/paths.ts'
import { MIB } from '../../base/files/sizes.ts'
import type { HiddenFiles } from './hidden-files.ts'

/** An ignored file or folder up to this size is copied whole. */
const LARGEST_WHOLE_COPY = 256 * MIB

/** Up to this size, a link costs about as much as a copy. */
const SMALL_FILE = 128 * 1024

export interface Entry extends Stats {
  /** A small file's bytes, once they were read for its digest. A copy is then made from these. */
  content?: Buffer
}

export interface Listing {
  /** A time before which no entry was looked at. */
  listedAt: number
  /** Each folder comes before its content. */
  entries: Map<RawPath, Entry>
  /** The files that a copy may link to, since copying them would take too long. */
  large: RawPath[]
  /** The ignored files and folders that hold those. */
  holdersOfLarge: string[]
  /** The entries that Git ignores. */
  ignored: Set<RawPath>
  /** What was left out to keep it from the check. A folder ends in a slash. */
  hidden: string[]
}

/** A path with one character for each byte, since a file's name need not be UTF-8. */
export type RawPath = string

export const toRaw = (path: string): RawPath => Buffer.from(path).toString('latin1')

export function onDisk(folder: RawPath, path: RawPath): string | Buffer {
  const whole = `${folder}/${path}`
  return /[\x80-\xff]/.test(whole) ? Buffer.from(whole, 'latin1') : whole
}

export const fromRaw = (path: RawPath): string =>
  /[\x80-\xff]/.test(path) ? Buffer.from(path, 'latin1').toString() : path

/** Lists all but the hidden and the `leftOut` paths. `named` are ignored paths that the check asks for. */
export function listWorktree(
  root: string,
  leftOut: string[],
  { ignored, isNew, isHidden }: HiddenFiles,
  named: string[],
): Listing {
  const top = toRaw(root)
  const skipped = new Set(leftOut.map(toRaw))
  const aboveSkipped = new Set([...skipped].flatMap(foldersAbove).map(withoutSlash))
  const holders = new Map([...ignored].map(withoutSlash).map((path) => [toRaw(path), path]))
  const listing: Listing = {
    listedAt: Date.now(),
    entries: new Map(),
    large: [],
    holdersOfLarge: [],
    hidden: [],
    ignored: new Set(),
  }

  const visit = (path: RawPath, ignoredFiles?: [RawPath, Stats][]): void => {
    const stats = skipped.has(path) ? undefined : ifReadable(() => lstatSync(onDisk(top, path)))
    if (!stats || !isData(stats)) return
    // A mount below a link would land wherever the link points.
    if (aboveSkipped.has(path) && !stats.isDirectory()) return
    const entry = fromRaw(path) + (stats.isDirectory() ? '/' : '')
    const isIgnored = ignoredFiles !== undefined || holders.has(path) || isNew(entry, stats)
    if (isHidden(entry, isIgnored, named)) return void listing.hidden.push(entry)
    if (isIgnored) listing.ignored.add(path)
    listing.entries.set(path, stats)

    const holder = ignoredFiles ? undefined : holders.get(path)
    const files = holder === undefined ? ignoredFiles : []
    if (stats.isDirectory()) for (const name of namesIn(path)) visit(`${path}/${name}`, files)
    else files?.push([path, stats])
    if (holder === undefined || !files) return
    if (sum(files.map(([, { size }]) => size)) <= LARGEST_WHOLE_COPY) return
    for (const [file, stats] of files) if (mayBeLinked(stats)) listing.large.push(file)
    listing.holdersOfLarge.push(holder)
  }
  const namesIn = (folder: RawPath) =>
    ifReadable(() => readdirSync(onDisk(top, folder), 'latin1')) ?? []

  for (const name of namesIn('')) visit(name)
  return listing
}

/** A program that was started through a link would find the old files beside its original. */
function mayBeLinked(stats: Stats): boolean {
  return stats.isFile() && stats.size > SMALL_FILE && (stats.mode & 0o111) === 0
}

/** Sockets and pipes, such as a development server leaves, cannot be copied. */
export function isData(stats: Stats): boolean {
  return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink()
}

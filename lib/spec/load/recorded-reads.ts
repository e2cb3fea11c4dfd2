/** What a computation has read of a worktree, and whether it would read the same again. */

import { readFileSync, type Stats } from 'node:fs'
import type { FolderLister } from '../../base/cache/listings.ts'
import {
  areUnchanged,
  matchesStamp,
  type Stamps,
  setStamp,
  statForStamp,
} from '../../base/cache/stamps.ts'
import { unlessUnreadable } from '../../base/files/files.ts'
import { isDirectoryEntry } from '../../base/files/paths.ts'
import type { CommitTree } from './commit-tree.ts'
import { listChildren } from './disk.ts'
import { decodeChildren, decodeEntries, encodeChildren, PARTLY } from './recorded-children.ts'

/** It has few objects, since making one for each file would take longer than checking its stamp. */
export interface Reads {
  /** Files and folders, joined with NUL. Each starts with a slash, and a folder also ends in one. */
  paths: string
  stamps: Stamps
  /** The bytes of each file and the children of each folder, one after another. */
  contents: Buffer
  ends: Uint32Array
  /** Absolute paths, of which only the stamp is known. They say nothing about another worktree than `root`. */
  root: string
  others: string[]
  otherStamps: Stamps
}

/** Returns a function that gives the bytes of a file that was read. */
export function createContentFinder(reads: Reads): (path: string) => Buffer {
  let positions: Map<string, number> | undefined
  return (path) => {
    positions ??= listPositions(reads)
    return contentAt(reads, positions.get(`/${path}`) as number)
  }
}

/** Knows the folders that were listed whole. */
export function createFolderLister(reads: Reads): FolderLister {
  let positions: Map<string, number> | undefined
  return (folder) => {
    positions ??= listPositions(reads)
    const position = positions.get(`/${folder}`)
    if (position === undefined) return undefined
    const children = reads.contents.toString('utf8', reads.ends[position - 1], reads.ends[position])
    return children.startsWith(PARTLY) ? undefined : decodeEntries(children)
  }
}

/**
 * A path with another stamp may hold what it held, as in a new worktree or after a switch of branches.
 * It then gets the new stamp, and the result is `restamped`, so that the caller stores `reads` again.
 */
export function compareReads(root: string, reads: Reads): 'same' | 'restamped' | 'changed' {
  if (reads.others.length > 0 && reads.root !== root) return 'changed'
  if (!areUnchanged(reads.others, reads.otherStamps)) return 'changed'
  const { paths, stamps, ends } = reads
  const startedAt = Date.now()
  let isRestamped = false
  for (let position = 0, from = 0; position < ends.length; position++) {
    const to = position + 1 < ends.length ? paths.indexOf('\0', from) : paths.length
    const file = root + paths.slice(from, to)
    from = to + 1
    const stats = statForStamp(file)
    if (matchesStamp(stamps, position, stats)) continue
    if (!holds(file, stats, contentAt(reads, position))) return 'changed'
    if (setStamp(stamps, position, stats, startedAt)) isRestamped = true
  }
  return isRestamped ? 'restamped' : 'same'
}

/** Whether the same computation would read the same of a commit. */
export function isInCommit(reads: Reads, tree: CommitTree): boolean {
  if (reads.others.length > 0) return false
  return reads.paths.split('\0').every((rooted, position) => {
    const [path, content] = [rooted.slice(1), contentAt(reads, position)]
    if (!isDirectoryEntry(rooted)) return tree.has(path, content)
    const children = content.toString()
    return (
      children.startsWith(PARTLY) &&
      [...decodeChildren(children.slice(1))].every(
        ([name, kind]) => tree.kind(path + name) === kind,
      )
    )
  })
}

function holds(file: string, stats: Stats | undefined, content: Buffer): boolean | undefined {
  return unlessUnreadable(() => {
    if (!isDirectoryEntry(file)) {
      return stats?.isFile() && stats.size === content.length && readFileSync(file).equals(content)
    }
    const former = content.toString()
    const names = former.startsWith(PARTLY)
      ? [...decodeChildren(former.slice(1)).keys()]
      : undefined
    return encodeChildren(listChildren(file), names) === former
  })
}

export function contentAt({ contents, ends }: Reads, position: number): Buffer {
  return contents.subarray(ends[position - 1] ?? 0, ends[position])
}

export function listPositions({ paths }: Reads): Map<string, number> {
  const positions = new Map<string, number>()
  for (const path of paths.split('\0')) positions.set(path, positions.size)
  return positions
}

/** Records what a computation reads of a worktree, and tells later whether it would read the same again. */

import { readFileSync, type Stats } from 'node:fs'
import type { FolderEntry, FolderLister } from '../../base/cache/listings.ts'
import {
  areUnchanged,
  matchesStamp,
  type Stamps,
  setStamp,
  stampFiles,
  statForStamp,
} from '../../base/cache/stamps.ts'
import { append } from '../../base/collections.ts'
import { unlessUnreadable } from '../../base/files/files.ts'
import { isDirectoryEntry } from '../../base/files/paths.ts'
import { findOldestAnswerTime } from '../../base/memory/answers.ts'
import type { CommitTree } from './commit-tree.ts'
import { type Children, Disk, listChildren } from './disk.ts'
import type { Kind } from './tree.ts'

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

const KIND_MARKS = { file: 'f', folder: 'd', link: 'l', other: 'o', missing: '-' }
const MARKED_KINDS = new Map(Object.entries(KIND_MARKS).map(([kind, mark]) => [mark, kind as Kind]))

/** Of a text in UTF-8, for each unit of its length. */
const MOST_BYTES_PER_UNIT = 3

/** It starts the children of a folder in which only these names were asked for. */
const PARTLY = '?'

export class RecordingDisk extends Disk {
  override readonly isRecording = true
  readonly #startedAt = Date.now()
  /** It is Git that reads most of `#others`, and a run may have asked it earlier. */
  readonly #othersReadFrom = findOldestAnswerTime()
  readonly #contents = new Map<string, Buffer | Children>()
  readonly #stamps: number[] = []
  readonly #askedNames = new Map<string, string[]>()
  readonly #listedWhole = new Set<string>()
  readonly #others = new Set<string>()
  readonly #findFormer: (path: string, stats: Stats | undefined) => Buffer | undefined
  #lastStat: { path: string; stats: Stats | undefined } | undefined
  #hasFailed = false

  /** What `former` holds is not read again, where its stamp still matches. */
  constructor(root: string, former?: Reads) {
    super(root)
    const positions = former && listPositions(former)
    this.#findFormer = (path, stats) => {
      const position = positions?.get(`/${path}`)
      const isKnown =
        former && position !== undefined && matchesStamp(former.stamps, position, stats)
      return isKnown ? contentAt(former, position) : undefined
    }
  }

  /** Undefined if something could not be read, since nothing would tell when it can be. */
  finish(): Reads | undefined {
    if (this.#hasFailed) return undefined
    const contents: (Buffer | string)[] = []
    let most = 0
    this.#contents.forEach((content, path) => {
      const names = this.#listedWhole.has(path) ? undefined : this.#askedNames.get(path)
      const encoded = content instanceof Map ? encodeChildren(content, names) : content
      contents.push(encoded)
      most += encoded.length * (typeof encoded === 'string' ? MOST_BYTES_PER_UNIT : 1)
    })
    const bytes = Buffer.allocUnsafe(most)
    const ends = new Uint32Array(contents.length)
    let end = 0
    contents.forEach((content, position) => {
      end += typeof content === 'string' ? bytes.write(content, end) : content.copy(bytes, end)
      ends[position] = end
    })
    const others = [...this.#others]
    return {
      paths: `/${[...this.#contents.keys()].join('\0/')}`,
      stamps: new Float64Array(this.#stamps),
      contents: bytes.subarray(0, end),
      ends,
      root: this.root,
      others,
      otherStamps: stampFiles(others, this.#othersReadFrom),
    }
  }

  override children(folder: string): Children {
    this.#listedWhole.add(folder)
    return super.children(folder)
  }

  override kindIn(folder: string, name: string): Kind | undefined {
    append(this.#askedNames, folder, name)
    return super.children(folder).get(name)
  }

  /** A file that is refused for its size is never read, so its stamp is all that is recorded. */
  override size(path: string): number | undefined {
    const file = `${this.root}/${path}`
    this.#lastStat = { path, stats: statForStamp(file) }
    this.#others.add(file)
    return this.#lastStat.stats?.size
  }

  override read(path: string): Buffer {
    const file = `${this.root}/${path}`
    const stats = this.#lastStat?.path === path ? this.#lastStat.stats : statForStamp(file)
    this.#lastStat = undefined
    this.#others.delete(file)
    return this.#record(path, stats, () => this.#findFormer(path, stats) ?? super.read(path))
  }

  override dependOn(file: string): void {
    this.#others.add(file)
  }

  protected override list(folder: string): Children {
    const stats = statForStamp(`${this.root}/${folder}`)
    return this.#record(folder, stats, () => {
      const former = this.#findFormer(folder, stats)?.toString()
      const isWhole = former !== undefined && !former.startsWith(PARTLY)
      return isWhole ? decodeChildren(former) : super.list(folder)
    })
  }

  #record<Content extends Buffer | Children>(
    path: string,
    stats: Stats | undefined,
    read: () => Content,
  ) {
    const known = this.#contents.get(path)
    if (known) return known as Content
    try {
      const content = read()
      setStamp(this.#stamps, this.#contents.size, stats, this.#startedAt)
      this.#contents.set(path, content)
      return content
    } catch (error) {
      this.#hasFailed = true
      throw error
    }
  }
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
    if (children.startsWith(PARTLY)) return undefined
    return children === '' ? [] : children.split('/').map((marked) => new RecordedEntry(marked))
  }
}

class RecordedEntry implements FolderEntry {
  readonly name: string
  readonly mark: string

  constructor(marked: string) {
    this.name = marked.slice(1)
    this.mark = marked.charAt(0)
  }

  isFile(): boolean {
    return this.mark === KIND_MARKS.file
  }

  isDirectory(): boolean {
    return this.mark === KIND_MARKS.folder
  }

  isSymbolicLink(): boolean {
    return this.mark === KIND_MARKS.link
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

function contentAt({ contents, ends }: Reads, position: number): Buffer {
  return contents.subarray(ends[position - 1] ?? 0, ends[position])
}

function listPositions({ paths }: Reads): Map<string, number> {
  const positions = new Map<string, number>()
  for (const path of paths.split('\0')) positions.set(path, positions.size)
  return positions
}

function encodeChildren(children: Children, names?: string[]): string {
  const marked: string[] = []
  const add = (kind: Kind, name: string) => marked.push(KIND_MARKS[kind] + name)
  if (names) for (const name of new Set(names)) add(children.get(name) ?? 'missing', name)
  else children.forEach(add)
  return (names ? PARTLY : '') + marked.join('/')
}

function decodeChildren(content: string): Children {
  const children: Children = new Map()
  for (const marked of content === '' ? [] : content.split('/')) {
    children.set(marked.slice(1), MARKED_KINDS.get(marked.charAt(0)) as Kind)
  }
  return children
}

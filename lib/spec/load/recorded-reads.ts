/** Records what a computation reads of a worktree, and tells later whether it would read the same again. */
import { readFileSync, type Stats } from 'node:fs'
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
import { type Children, Disk, listChildren } from './disk.ts'
import type { Kind } from './tree.ts'

export interface Reads {
  /** Files and folders. A folder is empty or ends in a slash. */
  paths: string[]
  stamps: Stamps
  /** A file's bytes as Latin-1, or a folder's children. */
  contents: string[]
  /** For a folder of which only some names were asked for: those names. Joined like a folder's children. */
  askedNames: Map<string, string>
  /** Absolute paths, of which only the stamp is known. */
  others: string[]
  otherStamps: Stamps
}

const KIND_MARKS = { file: 'f', folder: 'd', link: 'l', other: 'o', missing: '-' }
const MARKED_KINDS = new Map(Object.entries(KIND_MARKS).map(([kind, mark]) => [mark, kind as Kind]))

export class RecordingDisk extends Disk {
  override readonly isRecording = true
  readonly #startedAt = Date.now()
  readonly #paths: string[] = []
  readonly #stamps: number[] = []
  readonly #contents: string[] = []
  readonly #askedNames = new Map<string, string[]>()
  readonly #listedWhole = new Set<string>()
  readonly #others = new Set<string>()
  readonly #former: Reads | undefined
  readonly #formerPositions: Map<string, number>
  #lastStat: { path: string; stats: Stats | undefined } | undefined
  #hasFailed = false

  /** What `former` holds is not read again, where its stamp still matches. */
  constructor(root: string, former?: Reads) {
    super(root)
    this.#former = former
    this.#formerPositions = new Map(former?.paths.map((path, position) => [path, position]))
  }

  /** Undefined if something could not be read, since nothing would tell when it can be. */
  finish(): Reads | undefined {
    if (this.#hasFailed) return undefined
    const others = [...this.#others]
    const partly = [...this.#askedNames].filter(([folder]) => !this.#listedWhole.has(folder))
    return {
      paths: this.#paths,
      stamps: Float64Array.from(this.#stamps),
      contents: this.#contents,
      askedNames: new Map(partly.map(([folder, names]) => [folder, names.join('/')])),
      others,
      otherStamps: stampFiles(others, this.#startedAt),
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
    this.#lastStat = { path, stats: statForStamp(`${this.root}/${path}`) }
    this.#others.add(`${this.root}/${path}`)
    return this.#lastStat.stats?.size
  }

  override read(path: string): Buffer {
    const file = `${this.root}/${path}`
    const stats = this.#lastStat?.path === path ? this.#lastStat.stats : statForStamp(file)
    this.#lastStat = undefined
    this.#others.delete(file)
    let bytes: Buffer | undefined
    const content = this.#record(path, stats, () => {
      bytes = super.read(path)
      return bytes.toString('latin1')
    })
    return bytes ?? Buffer.from(content, 'latin1')
  }

  override dependOn(file: string): void {
    this.#others.add(file)
  }

  protected override list(folder: string): Children {
    let children: Children | undefined
    const content = this.#record(folder, statForStamp(`${this.root}/${folder}`), () => {
      children = super.list(folder)
      return encodeChildren(children)
    })
    return children ?? decodeChildren(content)
  }

  #record(path: string, stats: Stats | undefined, read: () => string): string {
    const position = this.#formerPositions.get(path) ?? -1
    const former = this.#former
    const isKnown = former && position >= 0 && matchesStamp(former.stamps, position, stats)
    setStamp(this.#stamps, this.#paths.length, stats, this.#startedAt)
    try {
      const content = isKnown ? (former.contents[position] as string) : read()
      this.#paths.push(path)
      this.#contents.push(content)
      return content
    } catch (error) {
      this.#hasFailed = true
      throw error
    }
  }
}

/**
 * A path with another stamp may hold what it held, as in a new worktree or after a switch of branches.
 * It then gets the new stamp, and the result is `restamped`, so that the caller stores `reads` again.
 */
export function compareReads(root: string, reads: Reads): 'same' | 'restamped' | 'changed' {
  if (!areUnchanged(reads.others, reads.otherStamps)) return 'changed'
  const { paths, stamps } = reads
  const startedAt = Date.now()
  let isRestamped = false
  for (let position = 0; position < paths.length; position++) {
    const file = `${root}/${paths[position]}`
    const stats = statForStamp(file)
    if (matchesStamp(stamps, position, stats)) continue
    if (!unlessUnreadable(() => holdsTheSame(file, stats, reads, position))) return 'changed'
    if (setStamp(stamps, position, stats, startedAt)) isRestamped = true
  }
  return isRestamped ? 'restamped' : 'same'
}

function holdsTheSame(file: string, stats: Stats | undefined, reads: Reads, position: number) {
  const content = reads.contents[position] as string
  if (!isDirectoryEntry(file)) {
    const mayBeSame = stats?.isFile() && stats.size === content.length
    return mayBeSame && readFileSync(file, 'latin1') === content
  }
  const children = listChildren(file)
  if (encodeChildren(children) === content) return true
  const names = reads.askedNames.get(reads.paths[position] as string)?.split('/')
  const former = decodeChildren(content)
  if (!names?.every((name) => children.get(name) === former.get(name))) return false
  // The stamp is about to vouch for this listing, and a later computation may ask for other names.
  reads.contents[position] = encodeChildren(children)
  return true
}

function encodeChildren(children: Children): string {
  const marked: string[] = []
  for (const [name, kind] of children) marked.push(KIND_MARKS[kind] + name)
  return marked.join('/')
}

function decodeChildren(content: string): Children {
  const children: Children = new Map()
  for (const marked of content === '' ? [] : content.split('/')) {
    children.set(marked.slice(1), MARKED_KINDS.get(marked.charAt(0)) as Kind)
  }
  return children
}

/** Records what a computation reads of a worktree. */

import type { Stats } from 'node:fs'
import { matchesStamp, setStamp, stampFiles, statForStamp } from '../../base/cache/stamps.ts'
import { append } from '../../base/collections.ts'
import { findOldestAnswerTime } from '../../base/memory/answers.ts'
import { type Children, Disk } from './disk.ts'
import { decodeChildren, encodeChildren, PARTLY } from './recorded-children.ts'
import { contentAt, listPositions, type Reads } from './recorded-reads.ts'
import type { Kind } from './tree.ts'

/** Of a text in UTF-8, for each unit of its length. */
const MOST_BYTES_PER_UNIT = 3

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

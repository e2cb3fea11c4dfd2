import { extname } from 'node:path'
import { append } from '../collections.ts'
import { foldersAbove, nameOf, parentOf, withoutSlash } from '../files/paths.ts'
import { MIB } from '../files/sizes.ts'
import { LINK_MODE, SUBMODULE_MODE, splitBlobs } from './objects.ts'
import { gitAndBlock } from './run.ts'
import { isSparseCheckout } from './sparse-checkout.ts'

export interface LeftOutEntry {
  name: string
  kind: 'file' | 'folder' | 'link'
}

const KIND_OF_MODE: Record<string, LeftOutEntry['kind']> = {
  [SUBMODULE_MODE]: 'folder',
  [LINK_MODE]: 'link',
}

/** Who reads one source file reads the next ones too, so one call to Git fetches this many. */
const READ_AHEAD = 200

const LARGEST_CACHE = 128 * MIB

/** The tracked files that a sparse checkout leaves out, as the index has them. Elsewhere it is empty, and starts no Git. */
export class LeftOutFiles {
  readonly #root: string
  readonly #objects = new Map<string, string>()
  readonly #entries = new Map<string, LeftOutEntry[]>()
  readonly #contents = new Map<string, Buffer | undefined>()
  #cachedBytes = 0

  constructor(root: string) {
    this.#root = root
    if (!isSparseCheckout(root)) return
    const folders = new Set<string>()
    const lines = gitAndBlock(root, ['ls-files', '-z', '-t', '--stage']).toString().split('\0')
    for (const line of lines) {
      const [, mode = '', object = '', path] = /^S (\d+) (\w+) \d\t(.*)$/s.exec(line) ?? []
      if (path === undefined) continue
      const kind = KIND_OF_MODE[mode] ?? 'file'
      if (kind === 'file') this.#objects.set(path, object)
      append(this.#entries, parentOf(path), { name: nameOf(path), kind })
      for (const folder of foldersAbove(path)) folders.add(withoutSlash(folder))
    }
    for (const folder of folders) {
      append(this.#entries, parentOf(folder), { name: nameOf(folder), kind: 'folder' })
    }
  }

  /** What is left out directly in `folder`, which is empty or ends in a slash. */
  list(folder: string): LeftOutEntry[] {
    return this.#entries.get(folder) ?? []
  }

  has(path: string): boolean {
    return this.#objects.has(path)
  }

  /** Undefined for a path that is not a left-out regular file. */
  read(path: string): Buffer | undefined {
    if (!this.has(path)) return undefined
    if (!this.#contents.has(path)) this.#readFrom(path)
    return this.#contents.get(path)
  }

  #readFrom(first: string): void {
    if (this.#cachedBytes > LARGEST_CACHE) {
      this.#contents.clear()
      this.#cachedBytes = 0
    }
    const ending = extname(first)
    const alike = [...this.#objects.keys()].filter(
      (path) => path.endsWith(ending) && !this.#contents.has(path),
    )
    const paths = alike.slice(alike.indexOf(first)).slice(0, READ_AHEAD)
    const input = paths.map((path) => `${this.#objects.get(path)}\n`).join('')
    const output = gitAndBlock(this.#root, ['cat-file', '--batch'], input)
    const blobs = splitBlobs(output, paths.length)
    for (const [index, path] of paths.entries()) this.#contents.set(path, blobs[index])
    this.#cachedBytes += output.length
  }
}

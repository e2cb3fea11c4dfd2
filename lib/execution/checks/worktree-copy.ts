import * as fs from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { type Mount, readOnly, writable } from '../../kernel/bubblewrap/mounts.ts'
import type { Scratch } from '../../kernel/scratch.ts'
import { ifReadable, type Listing, type RawPath, toBytes, toRaw } from './listing.ts'

/** Without EXCL, Node truncates the new file, and ext4 then writes it to disk as it is closed. */
const COPY_FLAGS = fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE

/**
 * A private copy of the worktree, which a check may write. The next check takes it over, since
 * undoing what one check wrote costs far less than copying everything again.
 */
export class WorktreeCopy {
  readonly path: string
  readonly #root: string
  /** Where the sandbox shows the real files that the copy only links to. */
  readonly #originals: string
  /** For each file and link, the state of its original and its own when it was made. */
  readonly #made = new Map<RawPath, { original: string; copy: string }>()

  constructor(root: string, scratch: Scratch) {
    this.#root = root
    this.path = scratch.folder('worktree')
    this.#originals = join(scratch.path, 'originals')
  }

  /** Makes the copy hold just what is listed, and gives the mounts that put it in the worktree's place. */
  async update(listing: Listing, stop: AbortSignal): Promise<Mount[]> {
    const [root, copy, originals] = [this.#root, this.path, this.#originals].map(toRaw)
    const kept = new Set<RawPath>()
    fs.chmodSync(this.path, 0o755)
    await this.#removeOutdated('', listing, kept)
    for (const [path, stats] of listing.entries) {
      if (kept.has(path)) continue
      const [from, to] = [toBytes(`${root}/${path}`), toBytes(`${copy}/${path}`)]
      if (stats.isDirectory()) {
        fs.mkdirSync(to)
        await setImmediate()
        continue
      }
      if (stop.aborted) return []
      ifReadable(() => {
        if (listing.linked.has(path)) fs.symlinkSync(toBytes(`${originals}/${path}`), to)
        else if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, 'buffer'), to)
        else fs.copyFileSync(from, to, COPY_FLAGS)
        copyTimes(stats, to)
        this.#made.set(path, { original: wanted(listing, path), copy: stateOf(fs.lstatSync(to)) })
      })
    }
    for (const [path, stats] of listing.entries) {
      if (!stats.isDirectory()) continue
      fs.chmodSync(toBytes(`${copy}/${path}`), stats.mode | 0o700)
      copyTimes(stats, toBytes(`${copy}/${path}`))
    }
    return [
      writable(this.path, this.#root),
      ...listing.linkedFrom.map((path) =>
        readOnly(join(this.#root, path), join(this.#originals, path)),
      ),
    ]
  }

  /** Removes what a check has made or changed, and what has changed in the worktree. It follows no link. */
  async #removeOutdated(folder: RawPath, listing: Listing, kept: Set<RawPath>): Promise<void> {
    await setImmediate()
    const copy = toRaw(this.path)
    for (const name of fs.readdirSync(toBytes(`${copy}/${folder}`), 'latin1')) {
      const path = folder + name
      const file = toBytes(`${copy}/${path}`)
      const stats = fs.lstatSync(file)
      if (stats.isDirectory()) {
        if ((stats.mode & 0o700) !== 0o700) fs.chmodSync(file, 0o700)
        await this.#removeOutdated(`${path}/`, listing, kept)
        if (listing.entries.get(path)?.isDirectory()) kept.add(path)
        else fs.rmdirSync(file)
      } else {
        const made = this.#made.get(path)
        if (made?.copy === stateOf(stats) && made.original === wanted(listing, path)) kept.add(path)
        else fs.unlinkSync(file)
      }
    }
  }
}

/** Build tools go by these to tell what is up to date, and so does Git. */
function copyTimes({ atimeMs, mtimeMs }: fs.Stats, to: Buffer): void {
  fs.lutimesSync(to, atimeMs / 1000, mtimeMs / 1000)
}

function wanted({ entries, linked }: Listing, path: RawPath): string {
  const stats = entries.get(path)
  return stats ? `${stateOf(stats)} ${linked.has(path)}` : 'nothing'
}

/** No program can set `ctime`, so a change shows even if it keeps the size and `mtime`. */
function stateOf({ ino, mode, size, mtimeMs, ctimeMs }: fs.Stats): string {
  return `${ino} ${mode} ${size} ${mtimeMs} ${ctimeMs}`
}

import * as fs from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { ifReadable } from '../../base/files/files.ts'
import { type Entry, fromRaw, type Listing, onDisk, type RawPath, toRaw } from './listing.ts'

/** Without EXCL, Node truncates the new file, and ext4 then writes it to disk as it is closed. */
const COPY_FLAGS = fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE

/** Other checks are running, and their output and timers must not wait for the whole copy. */
const ENTRIES_BETWEEN_PAUSES = 200

export interface CopyPlaces {
  root: string
  copy: string
  /** Where the sandbox shows the real files that the copy only links to. */
  originals: string
}

/** A file that was added has no `before`, and one that was deleted has no `now`. */
export interface TouchedFile {
  path: string
  /** The original's state when it was listed. */
  before?: fs.Stats
  now?: fs.Stats
}

/**
 * A private copy of the worktree, which a check may write. The next check takes it over, since
 * undoing what one check wrote costs far less than copying everything again.
 */
export class WorktreeCopy {
  readonly path: string
  readonly #places: Record<keyof CopyPlaces, RawPath>
  #entries: Listing['entries'] = new Map()
  /** The state in which each entry was left. */
  readonly #states = new Map<RawPath, string>()
  #linked = new Set<RawPath>()

  constructor({ root, copy, originals }: CopyPlaces) {
    this.path = copy
    this.#places = { root: toRaw(root), copy: toRaw(copy), originals: toRaw(originals) }
  }

  /** Makes the copy hold just what was listed. A folder is restored before its content, so no link is followed. */
  async restore(entries: Listing['entries'], linked: Set<RawPath>, stop: AbortSignal) {
    // Another listing may lack files in any folder, so each folder is looked through again.
    if (entries !== this.#entries) {
      for (const [path, stats] of entries) if (stats.isDirectory()) this.#states.delete(path)
    }
    this.#entries = entries
    for (const path of [...linked, ...this.#linked]) {
      if (linked.has(path) !== this.#linked.has(path)) this.#states.delete(path)
    }
    this.#linked = linked
    this.#removeUnlisted('')

    const changedFolders = new Set<RawPath>()
    let seen = 0
    for (const [path, original] of this.#entries) {
      if (++seen % ENTRIES_BETWEEN_PAUSES === 0) await setImmediate()
      if (stop.aborted) return
      const present = fs.lstatSync(this.#at(path), { throwIfNoEntry: false })
      if (present && stateOf(present) === this.#states.get(path)) continue
      if (original.isDirectory()) changedFolders.add(path)
      if (original.isDirectory() && present?.isDirectory()) {
        this.#removeUnlisted(`${path}/`)
        continue
      }
      if (present) this.#remove(path)
      ifReadable(() => this.#create(path, original))
      changedFolders.add(path.slice(0, Math.max(path.lastIndexOf('/'), 0)))
    }
    for (const path of changedFolders) {
      const original = this.#entries.get(path)
      if (!original) continue
      fs.chmodSync(this.#at(path), original.mode | 0o700)
      this.#finish(path, original)
    }
  }

  /** It follows no link. It leaves out the `skipped` entries, and names that are not UTF-8. */
  listTouched(skipped: Set<RawPath>): TouchedFile[] {
    const present = new Map<RawPath, fs.Stats>()
    const visit = (folder: RawPath) => {
      for (const path of this.#open(folder)) {
        const stats = fs.lstatSync(this.#at(path))
        if (stats.isDirectory()) visit(`${path}/`)
        else present.set(path, stats)
      }
    }
    visit('')
    return [...new Set([...this.#entries.keys(), ...present.keys()])].flatMap((raw) => {
      const [path, before, now] = [fromRaw(raw), this.#entries.get(raw), present.get(raw)]
      const isTouched = (now && stateOf(now)) !== this.#states.get(raw) && !before?.isDirectory()
      return isTouched && !skipped.has(raw) && toRaw(path) === raw ? { path, before, now } : []
    })
  }

  #create(path: RawPath, original: Entry): void {
    const [from, to] = [onDisk(this.#places.root, path), this.#at(path)]
    if (original.isDirectory()) return void fs.mkdirSync(to)
    if (this.#linked.has(path)) fs.symlinkSync(onDisk(this.#places.originals, path), to)
    else if (original.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, 'buffer'), to)
    else if (original.content) writeNewFile(to, original.content, original.mode)
    else fs.copyFileSync(from, to, COPY_FLAGS)
    this.#finish(path, original)
  }

  /** Build tools go by the times to tell what is up to date, and so does Git. */
  #finish(path: RawPath, { atimeMs, mtimeMs }: fs.Stats): void {
    fs.lutimesSync(this.#at(path), atimeMs / 1000, mtimeMs / 1000)
    this.#states.set(path, stateOf(fs.lstatSync(this.#at(path))))
  }

  #removeUnlisted(folder: RawPath): void {
    for (const path of this.#open(folder)) if (!this.#entries.has(path)) this.#remove(path)
  }

  /** `rmSync` would stop at a read-only folder, and at a name that is not UTF-8. */
  #remove(path: RawPath): void {
    if (!fs.lstatSync(this.#at(path)).isDirectory()) return void fs.unlinkSync(this.#at(path))
    for (const inner of this.#open(`${path}/`)) this.#remove(inner)
    fs.rmdirSync(this.#at(path))
  }

  /** Lists a folder, which a check may have made unreadable. */
  #open(folder: RawPath): RawPath[] {
    fs.chmodSync(this.#at(folder), 0o755)
    return fs.readdirSync(this.#at(folder), 'latin1').map((name) => folder + name)
  }

  #at(path: RawPath) {
    return onDisk(this.#places.copy, path)
  }
}

function writeNewFile(file: fs.PathLike, content: Buffer, mode: number): void {
  fs.writeFileSync(file, content, { flag: 'wx' })
  fs.chmodSync(file, mode)
}

/** No program can set `ctime`, so a change shows even if it keeps the size and `mtime`. */
function stateOf({ ino, mode, size, mtimeMs, ctimeMs }: fs.Stats): string {
  return `${ino} ${mode} ${size} ${mtimeMs} ${ctimeMs}`
}

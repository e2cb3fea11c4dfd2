/**
 * Lays out a sandbox's mounts as plain files below its prefix, for a confinement that cannot mount.
 * The project's files and packages are copied, the machine's are linked, and a writable temporary
 * folder is moved in and afterwards moved back.
 */
import * as fs from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { listIfPresent, replaceFile, statIfPresent } from '../../../base/files/files.ts'
import { isWithin } from '../../../base/files/paths.ts'
import { Scratch } from '../../../base/files/scratch.ts'
import { type Mount, orderMounts } from '../../sandbox/mounts.ts'
import type { SandboxPaths } from '../../sandbox/paths.ts'
import type { Sandbox } from '../../sandbox/sandbox.ts'
import { removeSandboxFolder } from '../../sandbox/scratch.ts'
import { compareStamps, type Stamps, takeStamps } from '../../sandbox/stamps.ts'
import { copyTree, rewriteTree } from './copy-tree.ts'

type Bound = Extract<Mount, { from: string }>

interface KeptCopy {
  folder: string
  stamps: Stamps
}

/** Installed packages that an earlier program has used at the same prefix, by their place. */
const KEPT = new WeakMap<SandboxPaths, Map<string, KeptCopy>>()

export class PrivateFolder implements Disposable {
  /** The mounts that lead to the machine's own files. */
  readonly linked: Bound[] = []
  readonly #mounts: Mount[]
  readonly #paths: SandboxPaths
  /** The first path at which each writable folder is wanted. At any other, it is a link to that. */
  readonly #homes = new Map<string, string>()
  readonly #placed: Mount[] = []
  /** Takes what a mount covers, and what is thrown away. */
  readonly #aside: string
  #asideCount = 0
  readonly #undo: (() => void)[] = []

  constructor({ mounts, paths }: Sandbox) {
    this.#mounts = orderMounts(mounts)
    this.#paths = paths
    this.#aside = fs.mkdtempSync(`${paths.prefix}-aside-`)
    for (const mount of mounts.filter((each) => this.#mounts.includes(each)).reverse())
      if (mount.kind === 'writable') this.#homes.set(mount.from, mount.at)
  }

  async layOut(stop: AbortSignal): Promise<void> {
    for (const mount of this.#mounts) {
      if (stop.aborted) return
      const above = this.#findAbove(mount.at)
      if (above && this.#leadsToMachine(above) && !this.#isOnTheWay(above.at)) continue
      if (above && isInPlace(above) && isAtOwnPath(mount)) continue
      await this.#place(mount, stop)
      this.#placed.push(mount)
    }
  }

  /** Where the program finds what a sandbox with mounts has at `path`. */
  locate(path: string): string {
    const mount = this.#findAbove(path)
    if (!mount || mount.kind === 'link') return this.#paths.toInside(path)
    const isMachines = this.#leadsToMachine(mount) && isAtOwnPath(mount)
    return isMachines ? path : this.#paths.inside(path)
  }

  async #place(mount: Mount, stop: AbortSignal): Promise<void> {
    const { at } = mount
    const paths = this.#paths
    if ('from' in mount && this.#leadsToMachine(mount)) {
      this.linked.push(mount)
      return this.#linkAround(mount.from, at)
    }
    const place = this.#clear(at)
    if (mount.kind === 'link') return fs.symlinkSync(paths.toInside(mount.target), place)
    if (!('from' in mount)) return fs.mkdirSync(place)
    if (isInPlace(mount) || mount.isObjectStore) this.linked.push(mount)
    if (isInPlace(mount)) return fs.symlinkSync(at, place)
    if (mount.kind === 'writable') return this.#moveIn(mount, place)
    // Git borrows from the real store, and writes and prunes only its own.
    if (mount.isObjectStore) return replaceFile(join(place, 'info/alternates'), `${mount.from}\n`)
    if (fs.existsSync(mount.from)) await this.#copyIn(mount, place, stop)
  }

  #moveIn({ from, at }: Bound, place: string): void {
    const home = this.#homes.get(from) ?? at
    if (home !== at) return void fs.symlinkSync(this.#paths.inside(home), place)
    const isInstalled = basename(at) === 'node_modules' || fs.existsSync(join(from, 'pyvenv.cfg'))
    if (isInstalled) rewriteTree(from, (text) => this.#paths.toInside(text))
    const wasFolder = fs.statSync(from).isDirectory()
    move(from, place)
    this.#undo.push(() => {
      const now = this.#openWayTo(at) && statIfPresent(place)
      // The program may have deleted its folder, or put a link in its place.
      if (now && (wasFolder ? now.isDirectory() : now.isFile())) move(place, from)
      else if (wasFolder) fs.mkdirSync(from)
    })
  }

  /** Copying packages takes seconds, so the next program gets this copy again unless it was changed. */
  async #copyIn({ from, at, hasPaths }: Bound, place: string, stop: AbortSignal): Promise<void> {
    const paths = this.#paths
    const kept = KEPT.get(paths) ?? new Map<string, KeptCopy>()
    KEPT.set(paths, kept)
    const key = `${from}\0${at}`
    let stamps = kept.get(key)?.stamps
    if (stamps) {
      move(kept.get(key)?.folder ?? '', place)
      kept.delete(key)
      if (compareStamps(stamps, takeStamps([place])).length > 0) stamps = void this.#putAside(place)
    }
    if (!stamps) {
      // A virtual environment may lie outside the project, and its scripts name it there.
      const rewrite = (text: string) => paths.toInside(text.replaceAll(`${from}/`, `${at}/`))
      await copyTree(from, place, { rewrite, hasPaths, stop })
    }
    if (stop.aborted || !isPackages(place)) return
    const copy = {
      folder: fs.mkdtempSync(`${paths.prefix}-kept-`),
      stamps: stamps ?? takeStamps([place]),
    }
    this.#undo.push(() => {
      if (!this.#openWayTo(at) || !statIfPresent(place)?.isDirectory()) return
      move(place, copy.folder)
      kept.set(key, copy)
    })
  }

  /** A project in /usr/src, say, must not be reached through the link to /usr. */
  #linkAround(from: string, at: string): void {
    if (!this.#isOnTheWay(at)) return void fs.symlinkSync(from, this.#clear(at))
    if (this.#paths.checkouts.includes(at)) return
    for (const { name } of listIfPresent(from)) {
      const inner = join(at, name)
      if (!this.#mounts.some((mount) => mount.at === inner))
        this.#linkAround(join(from, name), inner)
    }
  }

  #isOnTheWay(at: string): boolean {
    const moved = [...this.#homes].flatMap(([from, home]) => (Scratch.holds(from) ? home : []))
    return [...this.#paths.checkouts, ...moved].some((folder) => isWithin(folder, at))
  }

  #leadsToMachine(mount: Mount): boolean {
    if (!('from' in mount) || mount.hasPaths || Scratch.holds(mount.from)) return false
    const isProjects = (path: string) => this.#paths.checkouts.some((top) => isWithin(path, top))
    return !isProjects(mount.from) && !isProjects(mount.at)
  }

  #findAbove(path: string): Mount | undefined {
    return this.#placed.findLast(({ at }) => isWithin(path, at))
  }

  /** Makes room for a mount, and gives its place. A writable folder gets back what the mount covered. */
  #clear(at: string): string {
    const place = this.#paths.inside(at)
    this.#openWayTo(at, { isForced: true })
    const covered = this.#putAside(place)
    if (this.#findAbove(at)?.kind !== 'writable') return place
    this.#undo.push(() => {
      if (!this.#openWayTo(at)) return
      this.#putAside(place)
      if (covered) move(covered, place)
    })
    return place
  }

  /** Makes the folders above a place. False if one is a file, or a link, which could lead anywhere. */
  #openWayTo(at: string, { isForced = false } = {}): boolean {
    const inPlace = this.#placed.find(
      (mount) => isInPlace(mount) && isWithin(dirname(at), mount.at),
    )
    let folder = inPlace?.at ?? this.#paths.prefix
    for (const name of ['', ...relative(inPlace?.at ?? '/', dirname(at)).split('/')]) {
      folder = join(folder, name)
      const stats = statIfPresent(folder)
      if (stats?.isDirectory()) {
        if ((stats.mode & 0o700) !== 0o700) fs.chmodSync(folder, stats.mode | 0o700)
        continue
      }
      if (stats && !isForced) return false
      this.#putAside(folder)
      fs.mkdirSync(folder)
    }
    return true
  }

  #putAside(place: string): string | undefined {
    if (!statIfPresent(place)) return undefined
    // It makes no folder, so that a full disk cannot keep the program's work from going back.
    const to = join(this.#aside, `${++this.#asideCount}`)
    move(place, to)
    return to
  }

  [Symbol.dispose](): void {
    for (const step of this.#undo.reverse()) step()
    this.#putAside(this.#paths.prefix)
    removeSandboxFolder(this.#aside)
  }
}

/** A throwaway checkout that is being prepared. What is installed in it must name its real path. */
function isInPlace(mount: Mount): boolean {
  return mount.kind === 'writable' && isAtOwnPath(mount)
}

function isAtOwnPath(mount: Mount): boolean {
  return 'from' in mount && mount.from === mount.at
}

function isPackages(folder: string): boolean {
  const isFolder = statIfPresent(folder)?.isDirectory() === true
  return (
    isFolder &&
    (/\/node_modules(?:\/\.\w+)?$/.test(folder) || fs.existsSync(`${folder}/pyvenv.cfg`))
  )
}

function move(from: string, to: string): void {
  const stats = fs.lstatSync(from)
  // A folder that moves must be writable, since its `..` changes.
  if (stats.isDirectory() && !(stats.mode & 0o200)) fs.chmodSync(from, stats.mode | 0o700)
  try {
    fs.renameSync(from, to)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error
    fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true })
    removeSandboxFolder(from)
  }
}

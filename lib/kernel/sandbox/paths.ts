/**
 * Where a confined program finds its files. bubblewrap mounts each at the path that its `Mount` names.
 * A confinement without mounts puts them in a private folder, so each path gets that folder in front:
 * /work/shop/src becomes /tmp/concorde-a1b2c3/copy-d4e5f6/work/shop/src.
 */
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { isWithin } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { chosenConfinement } from '../../base/programs/confinement.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop } from '../../base/project/subfolder.ts'

/** Concorde's own folders, which only a sandbox has. */
const OWN_PLACES = [
  ...['/run/concorde', '/run/history', '/run/outputs', '/home/concorde'],
  ...['/dev/shm/check', '/dev/shm/results', '/dev/shm/staged'],
]

/** What may stand before a path: no part of another path, but `file://` or an option such as `-I`. */
const PATH_START = String.raw`(?:(?<![\p{L}\p{N}_.~/})-])|(?<=file://|(?:^|\s)-\w))`
const PATH_END = String.raw`(?![\p{L}\p{N}_-]|\.[\p{L}\p{N}])`

export class SandboxPaths {
  readonly project: Project
  /** The private folder, or `''` where there are mounts. Then no method changes anything. */
  readonly prefix: string
  /** The folders of the project that the private folder stands in for. */
  readonly checkouts: string[]
  readonly #places: RegExp | undefined

  constructor(project: Project, scratch: Scratch) {
    const { root, primary, gitFolder } = project
    this.project = project
    this.prefix = chosenConfinement().hasMounts ? '' : scratch.folder('copy')
    this.checkouts = this.prefix ? [...new Set([findTop(root), findTop(primary), gitFolder])] : []
    if (!this.prefix) return
    requireUsableFolder(dirname(scratch.path), this.checkouts)
    const places = [...this.checkouts, ...OWN_PLACES].sort((a, b) => b.length - a.length)
    const choices = places.map((place) => place.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|')
    this.#places = new RegExp(`${PATH_START}(${choices})${PATH_END}(/[^/\\s'"\`:]*)?`, 'gu')
  }

  /** The path at which the program sees the project's `path`, or what is mounted at `path`. */
  inside(path: string): string {
    return this.prefix + path
  }

  /** Rewrites a text for the program, so that the project's paths and Concorde's own lead to its copies. */
  toInside(text: string): string {
    if (!this.#places) return text
    return text.replace(this.#places, (found, place: string, next = '') => {
      // In a project at /app, "/app/login" is more likely a route than a file.
      const isDoubtful = dirname(place) === '/' && !existsSync(place + next)
      return isDoubtful ? found : this.prefix + found
    })
  }

  /** Rewrites a text of the program's, so that it names the project and not the copy. */
  toOutside(text: string): string {
    return this.prefix ? text.replaceAll(`${this.prefix}/`, '/') : text
  }

  /** The same for output that comes in pieces, which may end in the middle of a path. */
  createOutputFilter(write: (text: string) => void) {
    let held = ''
    return {
      write: (piece: string) => {
        const text = this.toOutside(held + piece)
        let kept = Math.min(text.length, this.prefix.length)
        while (kept > 0 && !text.endsWith(this.prefix.slice(0, kept))) kept--
        held = text.slice(text.length - kept)
        write(text.slice(0, text.length - kept))
      },
      end: () => void (held && write(held)),
    }
  }
}

/** The prefix is put into shell commands and JSON as it is. And tools search the folders above a project. */
function requireUsableFolder(temporary: string, checkouts: string[]): void {
  const isInProject = checkouts.some((folder) => isWithin(temporary, folder))
  if (!isInProject && /^[\w./+@-]+$/.test(temporary)) return
  throw new Refusal({
    code: 'sandbox_unavailable',
    reason: 'environment',
    detail: `the private copy cannot be made in ${temporary}, since that ${isInProject ? 'is in the project' : 'has unusual characters in its path'}`,
    remedy: 'Set TMPDIR to a plain path outside the project, such as /tmp.',
  })
}

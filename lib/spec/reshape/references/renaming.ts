import { withoutDotSlash } from '../../../base/files/paths.ts'

/** A file, and an anchor in it or ''. */
export interface Place {
  path: string
  fragment: string
}

/** What gets a new name or place, for every reference to follow. Null stands for something removed. */
export class Renaming {
  readonly ids = new Map<string, string | null>()
  /** Documents, their metadata and their folders. */
  readonly files = new Map<string, string | null>()
  /** Documents that are removed, each with the one that takes their links. */
  readonly absorbed = new Map<string, string>()
  /** For a link to an entry, by the entry's old path: the link's old and new words. */
  readonly titles = new Map<string, [string, string]>()
  /** Where a link leads that cannot be made plain text, if its target is removed. */
  fallback: string | undefined
  /** The paths of all documents. In any other file an anchor that looks like an id is none. */
  readonly documents = new Set<string>()
  readonly #anchors = new Map<string, Place>()

  moveDocument(from: string, to: string | null): void {
    this.files.set(from, to).set(`${from}.json`, to && `${to}.json`)
  }

  moveAnchor(from: Place, to: Place): void {
    this.#anchors.set(`${from.path}#${from.fragment}`, to)
  }

  id(id: string): string | null {
    const renamed = this.ids.get(id)
    return renamed === undefined ? id : renamed
  }

  /** For text, where an id without a dot cannot be told from a word. A removed id stays as it is. */
  word(word: string): string {
    return (word.includes('.') && this.ids.get(word)) || word
  }

  /** A path that does not change keeps its spelling. */
  path(path: string): string {
    return this.files.get(withoutDotSlash(path)) ?? path
  }

  place({ path, fragment }: Place): Place | null {
    const moved = this.#anchors.get(`${path}#${fragment}`)
    if (moved) return { ...moved, path: this.path(moved.path) }
    const absorbing = this.absorbed.get(path)
    if (absorbing) return { path: absorbing, fragment: '' }
    const isId = this.documents.has(path)
    if (this.files.get(path) === null || (isId && this.ids.get(fragment) === null)) return null
    return { path: this.path(path), fragment: isId ? this.word(fragment) : fragment }
  }

  /** For a `meaning` or an `explanation`. A bare `#anchor` is in the document `home`. */
  pointer(written: string, home = ''): string {
    const mark = written.lastIndexOf('#')
    if (mark < 0) return written
    const from = {
      path: withoutDotSlash(written.slice(0, mark)) || home,
      fragment: written.slice(mark + 1),
    }
    const to = this.place(from) ?? from
    if (to.path === this.path(home))
      return mark === 0 ? `#${to.fragment}` : `${to.path}#${to.fragment}`
    return to.path === from.path && to.fragment === from.fragment && mark > 0
      ? written
      : `${to.path}#${to.fragment}`
  }
}

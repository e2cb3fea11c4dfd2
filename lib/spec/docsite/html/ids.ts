import GithubSlugger, { slug } from 'github-slugger'

/** The ids on one page. A heading gets the id that GitHub gives it, so the same links work in both. */
export class PageIds {
  readonly #slugger = new GithubSlugger()

  has(id: string): boolean {
    return id in this.#slugger.occurrences
  }

  /** Keeps an id that the document declares from being given to a heading. */
  reserve(id: string): void {
    this.#slugger.occurrences[id] ??= 0
  }

  /** Makes a new id from a heading's text, with a number at its end if that id is taken. */
  create(text: string): string {
    return this.#slugger.slug(slugOf(text))
  }
}

export function slugOf(text: string): string {
  return slug(text.trim().replace(/\s/g, ' ')) || 'section'
}

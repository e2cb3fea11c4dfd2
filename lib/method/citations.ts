import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Grant } from '#schemas/grant'
import { isFile } from '../base/files/files.ts'
import { Levels, RANK } from '../base/ownership/levels.ts'
import { readingsIn } from './briefing.ts'
import { placeOf, plainLocation } from './places.ts'

/** Holds what a worker cites to what it was shown. Each method gives the fault, if there is one. */
export class Citations {
  readonly #root: string
  readonly #grant: Grant
  readonly #levels: Levels
  readonly #unreadable: string[]
  #words: Set<string> | undefined

  /** A worker that was shown a change may also cite those of its files that are `unreadable` now. */
  constructor(root: string, grant: Grant, unreadable: string[] = []) {
    this.#root = root
    this.#grant = grant
    this.#levels = new Levels(grant)
    this.#unreadable = unreadable
  }

  /** From the root, however the worker wrote it. */
  plain(location: string): string {
    return plainLocation(this.#root, location)
  }

  faultOfLocation(location: string): string | undefined {
    const { path, first, last, anchor } = placeOf(this.plain(location))
    if (this.#unreadable.includes(path)) return undefined
    const [file, level] = [join(this.#root, path), this.#levels.of(path)]
    // The brief quotes its entries, even where the file is not shown.
    if (level === 'none' && path === this.#grant.glossary) return undefined
    if (level === 'none' || !isFile(file)) {
      return `${path} is no file that you were shown (write PATH, PATH:LINE or PATH:FIRST-LAST)`
    }
    if (anchor && !this.#says(anchor)) return `your Specs have no id "${anchor}"`
    if (first === undefined) return undefined
    if (RANK[level] < RANK.ro) return `you know ${path} by name only, and so none of its lines`
    const { length } = readFileSync(file, 'latin1').replace(/\n$/, '').split('\n')
    const fits = first >= 1 && first <= (last ?? first) && (last ?? first) <= length
    return fits ? undefined : `${location} is not within the file, whose lines are 1 to ${length}`
  }

  /** The ids or documents alone, without the backticks or the title that a worker may add. */
  plainBasis(typed: string | null): string | null {
    const [cited = ''] = (typed ?? '').split(/ [-–—] | \(|: /)
    const parts = cited.split(/[,;]/).map((part) => this.plain(part).replace(/^#/, ''))
    return parts.filter(Boolean).join(', ') || null
  }

  /** The ids of promises or terms, or the paths of Spec documents. */
  faultOfBasis(typed: string | null, { isNeeded }: { isNeeded: boolean }): string | undefined {
    const basis = this.plainBasis(typed)
    if (basis === null) return isNeeded ? 'it needs a basis in the Specs' : undefined
    const unknown = basis.split(', ').find((part) => !this.#isInSpecs(part))
    return unknown && `the basis "${unknown}" is no id or document of the Specs that you were given`
  }

  #isInSpecs(basis: string): boolean {
    const { path, anchor } = placeOf(basis)
    if (readingsIn(this.#grant).includes(path)) return !anchor || this.#says(anchor)
    // An id is the same in the whole project, so a link that is relative to some document will do.
    const id = anchor ?? basis
    return id.includes('.') && this.#says(id)
  }

  #says(id: string): boolean {
    this.#words ??= new Set([
      ...this.#grant.terms.map((term) => term.id),
      ...readingsIn(this.#grant)
        .flatMap((path) => [path, `${path}.json`])
        .flatMap(
          (path) => readFileSync(join(this.#root, path), 'utf8').match(/\w[\w.-]*\w/g) ?? [],
        ),
    ])
    return this.#words.has(id)
  }
}

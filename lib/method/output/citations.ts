import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Grant } from '#schemas/grant'
import { isFile } from '../../base/files/files.ts'
import { Levels, RANK } from '../../base/ownership/levels.ts'
import { listReadableSpecs } from '../brief/common-sections.ts'
import { normalizeLocation, parseLocation } from './locations.ts'

/**
 * Checks that a worker cites only what it was shown. Each `validate` method returns the problem, if
 * there is one.
 */
export class Citations {
  readonly #root: string
  readonly #grant: Grant
  readonly #levels: Levels
  readonly #unreadable: string[]
  #words: Set<string> | undefined

  /**
   * `unreadable` lists changed files that the worker may cite although they are deleted or hidden.
   */
  constructor(root: string, grant: Grant, unreadable: string[] = []) {
    this.#root = root
    this.#grant = grant
    this.#levels = new Levels(grant)
    this.#unreadable = unreadable
  }

  normalizeLocation(location: string): string {
    return normalizeLocation(this.#root, location)
  }

  validateLocation(location: string): string | undefined {
    const { path, first, last, anchor } = parseLocation(this.normalizeLocation(location))
    if (this.#unreadable.includes(path)) return undefined
    const [file, level] = [join(this.#root, path), this.#levels.of(path)]
    // The brief quotes glossary entries, even if the file itself is hidden.
    if (level === 'none' && path === this.#grant.glossary) return undefined
    if (level === 'none' || !isFile(file)) {
      return `${path} is not a file that you were shown (write PATH, PATH:LINE or PATH:FIRST-LAST)`
    }
    if (anchor && !this.#specsMention(anchor)) return `your Specs have no id "${anchor}"`
    if (first === undefined) return undefined
    if (RANK[level] < RANK.ro) return `you know ${path} by name only, so you cannot cite its lines`
    const { length } = readFileSync(file, 'latin1').replace(/\n$/, '').split('\n')
    const fits = first >= 1 && first <= (last ?? first) && (last ?? first) <= length
    return fits ? undefined : `${location} is not within the file, whose lines are 1 to ${length}`
  }

  /** The ids or documents alone, without the backticks or the title that a worker may add. */
  normalizeBasis(typed: string | null): string | null {
    const [cited = ''] = (typed ?? '').split(/ [-–—] | \(|: /)
    const parts = cited.split(/[,;]/).map((part) => this.normalizeLocation(part).replace(/^#/, ''))
    return parts.filter(Boolean).join(', ') || null
  }

  /** A basis is a list of promise ids, term ids or paths of Spec documents. */
  validateBasis(typed: string | null, { isNeeded }: { isNeeded: boolean }): string | undefined {
    const basis = this.normalizeBasis(typed)
    if (basis === null) return isNeeded ? 'it needs a basis in the Specs' : undefined
    const unknown = basis.split(', ').find((part) => !this.#isInSpecs(part))
    return (
      unknown && `the basis "${unknown}" is not an id or document of the Specs that you were given`
    )
  }

  #isInSpecs(basis: string): boolean {
    const { path, anchor } = parseLocation(basis)
    if (listReadableSpecs(this.#grant).includes(path)) return !anchor || this.#specsMention(anchor)
    // Ids are unique in the project, so the anchor of a relative link is enough.
    const id = anchor ?? basis
    return id.includes('.') && this.#specsMention(id)
  }

  #specsMention(id: string): boolean {
    this.#words ??= new Set([
      ...this.#grant.terms.map((term) => term.id),
      ...listReadableSpecs(this.#grant)
        .flatMap((path) => [path, `${path}.json`])
        .flatMap(
          (path) => readFileSync(join(this.#root, path), 'utf8').match(/\w[\w.-]*\w/g) ?? [],
        ),
    ])
    return this.#words.has(id)
  }
}

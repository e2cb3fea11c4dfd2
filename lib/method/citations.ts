import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Grant } from '#schemas/grant'
import { isFile } from '../base/files.ts'
import { Levels, RANK } from '../base/levels.ts'
import { worktreePath } from '../harness/worker/result.ts'
import { readingsIn } from './briefing.ts'

const LINES = /^(.+?):(\d+)(?:[-–](\d+))?$/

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
    this.#levels = new Levels(grant.entries)
    this.#unreadable = unreadable
  }

  /** From the root, however the worker wrote it. */
  plain(location: string): string {
    return worktreePath(this.#root, location)
  }

  /** `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`. */
  faultOfLocation(location: string): string | undefined {
    const { path, first, last } = placeOf(this.plain(location))
    if (this.#unreadable.includes(path)) return undefined
    const [file, level] = [join(this.#root, path), this.#levels.of(path)]
    if (level === 'none' || !isFile(file)) return `${path} is no file that you were shown`
    if (first === undefined) return undefined
    if (RANK[level] < RANK.ro) return `you know ${path} by name only, and so none of its lines`
    const { length } = readFileSync(file, 'latin1').replace(/\n$/, '').split('\n')
    const fits = first >= 1 && first <= (last ?? first) && (last ?? first) <= length
    return fits ? undefined : `${location} is not within the file, whose lines are 1 to ${length}`
  }

  /** The id of a promise or a term, or the path of a Spec document. */
  faultOfBasis(basis: string | null): string | undefined {
    if (basis === null) return 'it needs a basis in the Specs'
    const [path = '', anchor] = this.plain(basis).split('#')
    const isDocument = readingsIn(this.#grant).includes(placeOf(path).path)
    const holds = isDocument ? !anchor || this.#says(anchor) : /\./.test(basis) && this.#says(basis)
    return holds
      ? undefined
      : `the basis "${basis}" is no id or document of the Specs that you were given`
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

export function placeOf(location: string): { path: string; first?: number; last?: number } {
  const [, path, first, last] = LINES.exec(location) ?? []
  if (path === undefined) return { path: location }
  return { path, first: Number(first), last: last === undefined ? undefined : Number(last) }
}

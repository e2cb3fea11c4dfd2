import { groupBy } from '../../../base/collections.ts'
import { nameOf, parentOf } from '../../../base/files/paths.ts'
import { python } from '../../repository/ecosystems/python.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { findFixtureFolder } from '../codebase/fixtures.ts'
import { memoize, upwardsFrom } from '../codebase/lookup.ts'
import { parseIni } from './ini.ts'

export const REQUIREMENTS_FILE =
  /(?:^|\/)(?:[\w.-]{0,40}requirements[\w.-]{0,40}|requirements\/[^/]+)\.(?:txt|in)$/

const MANIFESTS = new Set(['pyproject.toml', 'setup.py', 'setup.cfg'])

/** The repository's Python projects, and what each depends on. */
export class Projects {
  readonly #codebase: Codebase
  readonly folders: string[]
  #byName: Map<string, string[]> | undefined

  constructor(codebase: Codebase) {
    this.#codebase = codebase
    const manifests = codebase.files.filter((path) => MANIFESTS.has(nameOf(path)))
    this.folders = [...new Set(manifests.map(parentOf))].filter((it) => !findFixtureFolder(it))
  }

  /** What code in `folder` depends on: the folders of the repository's projects, and the names of others. */
  readonly dependenciesOf = memoize((folder) => {
    const names = new Set(upwardsFrom(folder).flatMap(this.#requiredIn))
    if (names.size === 0) return { own: [], outside: [] }
    this.#byName ??= groupBy(this.folders, (each) =>
      canonical(this.#manifestIn(each)?.name ?? nameOf(each)),
    )
    const own = [...names].flatMap((name) => this.#byName?.get(name) ?? [])
    return { own, outside: [...names].filter((name) => !this.#byName?.has(name)) }
  })

  readonly #requiredIn = memoize((folder) => {
    const codebase = this.#codebase
    const lists = [folder, `${folder}requirements/`]
      .flatMap((each) => codebase.filesIn(each))
      .filter((path) => REQUIREMENTS_FILE.test(path))
      // A list that `pip freeze` wrote on Windows is UTF-16, and simply names nothing.
      .map((path) => codebase.tree.content(path).toString())
    const configured = parseIni(codebase.text(`${folder}setup.cfg`) ?? '').options?.install_requires
    const lines = [...lists, configured ?? ''].flatMap((text) => text.split('\n'))
    const needs = this.#manifestIn(folder)?.needs ?? []
    return [
      ...needs.flatMap((need) => ('name' in need ? need.name : [])),
      ...lines.flatMap((line) => /^\w[\w.-]*/.exec(line)?.[0] ?? []),
    ].map(canonical)
  })

  #manifestIn(folder: string) {
    return python.read(this.#codebase, `${folder}pyproject.toml`)
  }
}

export function canonical(name: string): string {
  return python.canonical?.(name) ?? name
}

import { append } from '../../../base/collections.ts'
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
    this.#byName ??= this.#groupByName()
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

  #groupByName(): Map<string, string[]> {
    const byName = new Map<string, string[]>()
    for (const folder of this.folders) {
      for (const name of new Set(this.#namesOf(folder).map(canonical))) append(byName, name, folder)
    }
    return byName
  }

  /** A setup.py may compute its name, which is then likely that of its folder or of one of its packages. */
  #namesOf(folder: string): string[] {
    const codebase = this.#codebase
    const name =
      this.#manifestIn(folder)?.name ??
      parseIni(codebase.text(`${folder}setup.cfg`) ?? '').metadata?.name
    if (name) return [name]
    const script = codebase.text(`${folder}setup.py`) ?? ''
    const written = [...script.matchAll(/\bname ?= ?["']([\w.-]+)/gi)].map(([, each = '']) => each)
    const packages = codebase
      .filesBelow(folder)
      .flatMap(
        (path) => /^(?:src\/)?(\w+)\/__init__\.py$/.exec(path.slice(folder.length))?.[1] ?? [],
      )
    return [nameOf(folder), ...written, ...packages]
  }

  #manifestIn(folder: string) {
    return python.read(this.#codebase, `${folder}pyproject.toml`)
  }
}

export function canonical(name: string): string {
  return python.canonical?.(name) ?? name
}

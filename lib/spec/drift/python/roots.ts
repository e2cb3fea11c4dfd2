import { nameOf, parentOf } from '../../../base/files/paths.ts'
import { folderAt } from '../../repository/ecosystem.ts'
import { field, textAt, textsAt } from '../../repository/fields.ts'
import { isAuxiliary } from '../../repository/folder-names.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { memoize, upwardsFrom } from '../codebase/lookup.ts'

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg']

/** Where pyproject.toml names folders that hold top-level packages, below `tool`. */
const ROOT_SETTINGS = [
  ['setuptools', 'package-dir', ''],
  ['setuptools', 'packages', 'find', 'where'],
  ['pdm', 'build', 'package-dir'],
  ['maturin', 'python-source'],
  ['uv', 'build-backend', 'module-root'],
  ['pytest', 'ini_options', 'pythonpath'],
]

/** The folders that are likely on `sys.path`, which only a running interpreter knows for sure. */
export class ImportRoots {
  readonly #codebase: Codebase
  /** The roots of the repository's other projects, which may be installed in the same environment. */
  readonly installed: string[]
  /** Folders that hold a top-level package although no manifest declares them. */
  readonly implied: string[]

  constructor(codebase: Codebase) {
    this.#codebase = codebase
    const projects = MANIFESTS.flatMap((name) => codebase.filesNamed(name)).map(parentOf)
    this.installed = [...new Set(projects)]
      .filter((it) => !isAuxiliary(it))
      .flatMap(this.#declaredIn)
    const holders = codebase.filesNamed('__init__.py').map((path) => parentOf(parentOf(path)))
    // A folder below src/ without an __init__.py is a namespace package, not a root.
    this.implied = [...new Set(holders)].filter(
      (folder) =>
        !isAuxiliary(folder) &&
        !/(?:^|\/)src\/./.test(folder) &&
        !upwardsFrom(folder).some((above) => this.#isPackage(above)),
    )
  }

  /** The roots that the projects around `folder` declare, nearest first. */
  readonly declaredAround = memoize((folder) => upwardsFrom(folder).flatMap(this.#declaredIn))

  /** The declared roots, then each folder above that is not a package, such as a script's folder. */
  readonly around = memoize((folder) => {
    const plain = upwardsFrom(folder).filter((above) => !this.#isPackage(above))
    const sources = plain.flatMap((above) => [above, `${above}src/`])
    const own = this.#isPackage(folder) ? [] : [folder]
    return [...new Set([...own, ...this.declaredAround(folder), ...sources])]
  })

  readonly #declaredIn = memoize((folder): string[] => {
    const isProject = MANIFESTS.some((name) => this.#codebase.has(folder + name))
    if (folder !== '' && (!isProject || this.#isPackage(folder))) return []
    const tool = field(this.#codebase.readData(`${folder}pyproject.toml`, 'toml'), 'tool')
    const named = [
      ...ROOT_SETTINGS.flatMap((keys) => textsAt([field(tool, ...keys)].flat())),
      ...[field(tool, 'poetry', 'packages')].flat().flatMap((each) => textAt(each, 'from') ?? []),
      ...textsAt(tool, 'hatch', 'build', 'targets', 'wheel', 'packages').map(parentOf),
    ]
    const usual = ['src', 'lib'].filter((name) => !this.#isPackage(`${folder}${name}/`))
    return [...named, ...usual, '.'].map((path) => folderAt(folder, path))
  })

  #isPackage(folder: string): boolean {
    return nameOf(folder) !== '' && this.#codebase.has(`${folder}__init__.py`)
  }
}

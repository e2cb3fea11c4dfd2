import { nameOf, parentOf } from '../../../base/files/paths.ts'
import { isAuxiliary } from '../../repository/folder-names.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { memoize, upwardsFrom } from '../codebase/lookup.ts'
import { type Root, readNamedRoots, SETTINGS_FILES } from './settings.ts'

/** The folders that are likely on `sys.path`, which only a running interpreter knows for sure. */
export class ImportRoots {
  readonly #codebase: Codebase

  constructor(codebase: Codebase) {
    this.#codebase = codebase
  }

  /** The roots that the projects around `folder` declare, nearest first. */
  readonly declaredAround = memoize((folder) => upwardsFrom(folder).flatMap(this.declaredIn))

  /** The declared roots, then each folder above that is not a package, such as a script's folder. */
  readonly around = memoize((folder) => {
    const plain = upwardsFrom(folder).filter(this.mayBeRoot)
    const own = this.isPackage(folder) ? [] : [folder]
    const sources = plain.flatMap((above) => [above, `${above}src/`])
    return [...own.map(asRoot), ...this.declaredAround(folder), ...sources.map(asRoot)]
  })

  readonly declaredIn = memoize((folder): Root[] => {
    const hasSettings = this.#codebase.filesIn(folder).some((it) => SETTINGS_FILES.has(nameOf(it)))
    if (folder !== '' && (!hasSettings || this.isPackage(folder))) return []
    const usual = [`${folder}src/`, `${folder}lib/`].filter((each) => !this.isPackage(each))
    return [...readNamedRoots(this.#codebase, folder), ...[...usual, folder].map(asRoot)].filter(
      (root) => this.#codebase.filesBelow(root.folder).length > 0 || root.prefix !== '',
    )
  })

  /** Folders that hold a top-level package although no manifest declares them. */
  findImplied(): Root[] {
    const holders = this.#codebase.filesNamed('__init__.py').map((path) => parentOf(parentOf(path)))
    return [...new Set(holders)]
      .filter((folder) => !isAuxiliary(folder) && !/(?:^|\/)src\/./.test(folder))
      .filter((folder) => !upwardsFrom(folder).some((above) => this.isPackage(above)))
      .map(asRoot)
  }

  /** Below a project's source root, a folder without an __init__.py is a namespace package. */
  readonly mayBeRoot = memoize((folder) => {
    if (this.isPackage(folder)) return false
    const [project] = upwardsFrom(folder).filter((above) => this.declaredIn(above).length > 0)
    const roots = project === undefined ? [] : this.declaredIn(project).map((root) => root.folder)
    const isDeclared = this.#codebase
      .filesIn(project ?? '')
      .some((it) => SETTINGS_FILES.has(nameOf(it)))
    return (
      !isDeclared ||
      roots.includes(folder) ||
      !roots.some((root) => root.length > (project ?? '').length && folder.startsWith(root))
    )
  })

  isPackage(folder: string): boolean {
    return nameOf(folder) !== '' && this.#codebase.has(`${folder}__init__.py`)
  }
}

/** Where a root has the module `path`, which is its dotted name with slashes. */
export function placeIn({ prefix, folder }: Root, path: string): string | undefined {
  return `${path}/`.startsWith(prefix)
    ? `${folder}${`${path}/`.slice(prefix.length)}`.slice(0, -1)
    : undefined
}

function asRoot(folder: string): Root {
  return { prefix: '', folder }
}

import { append, firstFrom } from '../../../base/collections.ts'
import { foldersAbove, isDirectoryEntry } from '../../../base/files/paths.ts'
import { listUntrackedFiles } from '../../../base/git/list-files.ts'
import { listFilesByModule } from '../../grant/bindings.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import type { Tree } from '../../load/tree.ts'
import { Repository } from '../../repository/repository.ts'
import { memoize } from './lookup.ts'

export const IN_NODE_MODULES = /(?:^|\/)node_modules\//

/** Has only the files that a Module binds. */
type FileOwners = Pick<Map<string, SpecModule[]>, 'get' | 'has'>

/**
 * The files that an import can lead to, and their Modules. What Git ignores is left out, so that a
 * fresh clone and a built worktree get the same answer.
 */
export class Codebase extends Repository {
  readonly root: string
  /** For each tsconfig whose base is not installed or generated, the name of that base. */
  readonly missingBases = new Map<string, string>()
  readonly #owners: FileOwners | undefined
  #sorted: string[] | undefined

  static async load(root: string, specs: Specs): Promise<Codebase> {
    const { tree, modules } = specs
    const [untracked, tracked, bound] = await Promise.all([
      tree.commit === undefined ? listUntrackedFiles(root) : [],
      tree.tracked(),
      listFilesByModule(specs, [...modules.values()]),
    ])
    const owners = new Map<string, SpecModule[]>()
    for (const module of modules.values()) {
      for (const path of new Set(bound.get(module.id))) append(owners, path, module)
    }
    const unbound = [...new Set([...tracked, ...untracked])].filter(
      (path) => !owners.has(path) && !IN_NODE_MODULES.test(path) && tree.kind(path) === 'file',
    )
    return new Codebase(root, tree, [...owners.keys(), ...unbound], owners)
  }

  /** Without `owners`, as before the first Specs, every file counts as bound. */
  constructor(root: string, tree: Tree, files: string[], owners?: FileOwners) {
    super(tree, files)
    this.root = root
    this.#owners = owners
  }

  isBound(file: string): boolean {
    return this.#owners?.has(file) ?? true
  }

  /** The Modules that bind a file, or for a folder those that bind a file directly in it. */
  ownersOf(path: string): SpecModule[] {
    if (path !== '' && !isDirectoryEntry(path)) return this.#owners?.get(path) ?? []
    return [...new Set(this.filesIn(path).flatMap((file) => this.ownersOf(file)))]
  }

  readonly filesBelow = memoize((folder) => {
    this.#sorted ??= this.files.toSorted()
    const [first, end] = [folder, `${folder}\uffff`].map((it) => firstFrom(this.#sorted ?? [], it))
    return this.#sorted.slice(first, end)
  })

  /** The nearest folder above `path` that holds a file, at any depth. */
  folderAround(path: string): string {
    return foldersAbove(path).find((folder) => this.filesBelow(folder).length > 0) ?? ''
  }

  /** The Modules whose file would be at `path`, judging by the files that lie nearest to it. */
  ownersAround(path: string): SpecModule[] {
    if (this.has(path)) return this.ownersOf(path)
    const folder = this.folderAround(`${path}x`)
    const beside = this.ownersOf(folder)
    if (beside.length > 0 || folder === '') return beside
    return [...new Set(this.filesBelow(folder).flatMap((file) => this.ownersOf(file)))]
  }
}

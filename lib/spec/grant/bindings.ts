import { append } from '../../base/collections.ts'
import { covers } from '../../base/coverage.ts'
import { foldersAbove, isDirectoryEntry } from '../../base/paths.ts'
import type { SpecModule, Specs } from '../load/model.ts'
import type { Tree } from '../load/tree.ts'

/** The existing files that `entries` cover, one by one and in no order. One may come twice. */
export async function coveredFiles(tree: Tree, entries: string[]): Promise<string[]> {
  const exact = entries.filter((entry) => !isDirectoryEntry(entry) && tree.kind(entry) === 'file')
  return (await tree.covered(entries.filter(isDirectoryEntry))).concat(exact)
}

export interface Binding {
  module: SpecModule
  entry: string
}

/** Answers which entries, of which Modules, cover a path. */
export class Bindings {
  readonly #byEntry = new Map<string, Binding[]>()

  constructor(modules: Iterable<SpecModule>, entriesOf = (module: SpecModule) => module.entries) {
    for (const module of modules) {
      for (const entry of entriesOf(module)) append(this.#byEntry, entry, { module, entry })
    }
  }

  static of(specs: Specs): Bindings {
    return new Bindings(specs.modules.values())
  }

  /** `path` may be a directory entry: it is covered when all that it covers is. */
  covering(path: string): Binding[] {
    const folders = foldersAbove(path).filter(
      (folder) => this.#byEntry.has(folder) && covers(folder, path),
    )
    return [path, ...folders].flatMap((entry) => this.#byEntry.get(entry) ?? [])
  }
}

import { append } from '../../../base/collections.ts'
import { isDirectoryEntry } from '../../../base/files/paths.ts'
import { Codebase } from '../../drift/codebase/codebase.ts'
import { languageOf } from '../../drift/codebase/languages.ts'
import { readSources } from '../../drift/sources.ts'
import type { WorktreeTree } from '../../load/worktree-tree.ts'

/** For each source file, the project's files that it imports. */
export type ImportGraph = Map<string, string[]>

/** Reads the imports as `drift` does, so that the first Specs have no drift. */
export async function readImportGraph(tree: WorktreeTree, files: string[]): Promise<ImportGraph> {
  const codebase = new Codebase(tree.root, tree, files)
  const filesOfPackage = (folder: string, importer: string) =>
    codebase
      .filesIn(folder)
      .filter((path) => languageOf(path) === languageOf(importer) && !path.endsWith('_test.go'))
  const graph: ImportGraph = new Map()
  for (const { from, target } of (await readSources(codebase)).imports) {
    if (typeof target !== 'object') continue
    const isFolder = target.path === '' || isDirectoryEntry(target.path)
    for (const file of isFolder ? filesOfPackage(target.path, from) : [target.path]) {
      if (file !== from) append(graph, from, file)
    }
  }
  return graph
}

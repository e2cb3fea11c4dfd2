import type { Codebase } from './codebase.ts'
import type { Import } from './imports.ts'

/** Reads the imports of one language in two steps, so that the first can be cached by a file's content. */
export interface LanguageReader<Scan = unknown> {
  /**
   * What one file says, as JSON. It depends on nothing but the arguments. The text has no BOM and no CR,
   * and `extension` starts with its dot.
   */
  scan(text: string, extension: string): Scan
  /** Matches the paths of the other files that resolving reads, so that a commit's can be fetched first. */
  manifests: RegExp
  /** Whether resolving calls `scanOf`. If so, all of a commit's files in this language are fetched. */
  readsOtherSources?: boolean
  /**
   * `scanOf` scans another file of this language once, and gives undefined if it cannot be read.
   * `unsaved` is a text that stands in for the file's own.
   */
  createResolver(
    codebase: Codebase,
    scanOf: (path: string) => Scan | undefined,
    unsaved?: { path: string; text: string },
  ): Resolve<Scan>
  /** For a language whose files affect each other without an import. It reads only `manifests`. */
  listBuildUnits?(codebase: Codebase): BuildUnit[]
}

/** Files that are compiled as one, so that a change to any can break the others and all that need them. */
export interface BuildUnit {
  id: string
  files: string[]
  /** The ids of the units that it is built with. */
  needs: string[] | 'all'
}

/** Gives the imports of the file `from`, each with the place that it leads to. */
export type Resolve<Scan> = (from: string, scan: Scan) => Import[]

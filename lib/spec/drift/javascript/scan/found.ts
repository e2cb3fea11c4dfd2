import type { WrittenImport } from '../../codebase/imports.ts'

/** How a name is looked up, where that differs from an `import`. */
type Style = 'require' | 'stylesheet' | 'glob'

export interface ScannedImport extends WrittenImport {
  style?: Style
  /** It counts only if it leads to a file of the project, as the path in `new URL()` does. */
  isOptional?: boolean
  /** The fixed start of a computed name. */
  prefix?: string
  /** The patterns that a glob leaves out. */
  excluded?: string[]
}

/** An import, and its offset in the text that was scanned. */
export type Found = Omit<ScannedImport, 'line' | 'column'> & { offset: number }

/** Makes the offsets of imports that were found in a part of a text count from the start of the whole. */
export function shifted(found: Found[], start: number): Found[] {
  return found.map((each) => ({ ...each, offset: each.offset + start }))
}

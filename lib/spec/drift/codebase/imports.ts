import type { UnresolvedImport } from '#schemas/drift'

export const LONGEST_EXPRESSION = 60

/** An import as its file writes it. */
export interface WrittenImport {
  /** For a computed one, the start of the expression. */
  specifier: string
  line?: number
  column?: number
  isComputed?: boolean
}

/** Where an import leads: to a project path, out of the project, or to a place that cannot be determined. */
export type Target = { path: string } | 'external' | UnresolvedImport['reason']

export interface Import extends Omit<WrittenImport, 'isComputed'> {
  from: string
  target: Target
}

/** Gives the imports in the text of the file `from`. */
export type ImportReader = (from: string, text: string) => Import[]

/** Turns the result of a search for a project path into a target. */
export function targetOfPath(path: string | undefined): Target {
  return path === undefined ? 'not_found' : { path }
}

import type { UnresolvedImport } from '#schemas/drift'

export const LONGEST_EXPRESSION = 60

/** An import as its file writes it. */
export interface WrittenImport {
  /** For a computed one, the start of the expression. */
  specifier: string
  line?: number
  column?: number
  isComputed?: boolean
  /** Only a type checker follows it: `import type`, JSDoc, or Python's `if TYPE_CHECKING:`. */
  isTypeOnly?: boolean
  /** It is in test code inside a product file, such as Rust's `#[cfg(test)]`. */
  isTestOnly?: boolean
  /** It only makes the file part of the program, as Rust's `mod` does. */
  isDeclaration?: boolean
}

/**
 * Where an import leads: to a project path, out of the project, or to a place that cannot be determined.
 * A path that ends in `/`, or is `''`, stands for the files directly in that folder.
 */
export type Target = { path: string } | 'external' | UnresolvedImport['reason']

export interface Import extends Omit<WrittenImport, 'isComputed'> {
  from: string
  target: Target
  /** The outside package of an `external` import, as code names it: `@scope/name`, `node:fs`, `yaml`. */
  package?: string
  /**
   * Where an import that was not resolved may lead: the paths at which a missing file was looked for,
   * the files that fit its name, or the folder that a computed name starts with.
   */
  places?: string[]
}

/** What resolving adds to a written import. */
export type Resolution = Pick<Import, 'target' | 'package' | 'places'>

export function isUnresolved({ target }: Pick<Import, 'target'>): boolean {
  return typeof target === 'string' && target !== 'external'
}

/** That a test verifies a scenario. `line` is that of the comment or decorator. */
export interface TestDeclaration {
  scenario_id: string
  path: string
  line: number
  name: string
}

/** Where a name is free text, such as a title or a line of code, it is cut here. */
export const LONGEST_NAME = 200

/** A `verifies` comment or decorator, as the reader of one language found it. */
export interface Mark {
  line: number
  ids: string[]
  /** The test that it stands above; absent when there is none. */
  name?: string
  /** Why its ids cannot be read. */
  error?: MarkError
}

export interface MarkError {
  detail: string
  remedy: string
}

/** What follows the prefix is not judged here: a wrong id is best reported as an unknown one. */
export function isScenarioId(word: string): boolean {
  return /^scenario\.[\w.-]+$/.test(word)
}

import type { Location } from '../../../base/errors/refusal.ts'

/** One place where a rule is broken. */
export interface Problem {
  location: Location
  /** What was expected and what is there. */
  detail: string
  /** What to type. */
  remedy: string
  /** The id of the node concerned. */
  subject?: string
}

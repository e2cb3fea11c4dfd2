import type { Finding } from '#schemas/envelope'
import type { Location } from '../../../base/errors/refusal.ts'
import type { SpecIndex } from './spec-index.ts'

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

export interface Rule {
  id: string
  severity: Finding['severity']
  /** When it fails, as one sentence. This is also its row in the Protocol's table of checks. */
  failsWhen: string
  /** Absent if loading the Specs already finds every violation. Faults from loading are always reported. */
  check?(specIndex: SpecIndex): Iterable<Problem> | Promise<Iterable<Problem>>
}

export function error(id: string, failsWhen: string, check?: Rule['check']): Rule {
  return { id, severity: 'error', failsWhen, check }
}

export function warning(id: string, failsWhen: string, check: Rule['check']): Rule {
  return { id, severity: 'warning', failsWhen, check }
}

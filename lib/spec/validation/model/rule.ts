import type { Finding } from '#schemas/envelope'
import type { SpecModule } from '../../load/model.ts'
import type { Problem } from '../text/problem.ts'
import type { SpecIndex } from './spec-index.ts'

export type { Problem }

type Problems = Iterable<Problem> | Promise<Iterable<Problem>>

/**
 * The ways to find a rule's violations. What loading the Specs finds, and what `findTextProblems` finds
 * in a single reading, is reported under the rule without any of these.
 *
 * The first two are run again only when something that they asked about has changed, so they must read
 * the readings only through the `SpecIndex`, and other files only through its tree.
 */
export interface Checks {
  /** For the metadata, the glossary and the list of files. */
  check?(specIndex: SpecIndex): Problems
  /** For what one Module's documents say. It reads no other file. */
  checkModule?(specIndex: SpecIndex, module: SpecModule): Problems
  /** For what is read in other ways, such as tests and checks. It runs in every validation. */
  checkAlways?(specIndex: SpecIndex): Problems
}

export interface Rule extends Checks {
  id: string
  severity: Finding['severity']
  /** When it fails, as one sentence. This is also its row in the Protocol's table of checks. */
  failsWhen: string
}

export function error(id: string, failsWhen: string, checks?: Checks | Checks['check']): Rule {
  return { id, severity: 'error', failsWhen, ...toChecks(checks) }
}

export function warning(id: string, failsWhen: string, checks?: Checks | Checks['check']): Rule {
  return { id, severity: 'warning', failsWhen, ...toChecks(checks) }
}

function toChecks(checks: Checks | Checks['check']): Checks | undefined {
  return typeof checks === 'function' ? { check: checks } : checks
}

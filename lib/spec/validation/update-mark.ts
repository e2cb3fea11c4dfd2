import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { UPDATE_MARK } from '../../base/project/file-names.ts'
import { error, type Problem, type Rule } from './model/rule.ts'

const UNVALIDATED = error(
  'CONCORDE-UPDATE-001',
  'Concorde was updated, and the Specs have had an error in every validation since.',
)

export const VALIDATED: Rule = {
  id: 'CONCORDE-UPDATE-002',
  severity: 'warning',
  failsWhen: 'Never. It reports the first validation that passes after an update.',
}

export const UPDATE_RULES = [UNVALIDATED, VALIDATED]

/** Updates the state of a pending Concorde update after the whole project was validated. */
export function resolvePendingUpdate(
  root: string,
  hasErrors: boolean,
): [Rule, Problem] | undefined {
  const mark = join(root, UPDATE_MARK)
  if (!existsSync(mark)) return undefined
  const location = { path: UPDATE_MARK }
  if (hasErrors) {
    const detail =
      'the Specs have not passed validation since Concorde was updated, so no task can merge'
    return [
      UNVALIDATED,
      { location, detail, remedy: 'Repair the other errors, and validate again.' },
    ]
  }
  rmSync(mark, { force: true })
  const detail = 'the Specs pass under the updated Concorde, so tasks can merge again'
  return [VALIDATED, { location, detail, remedy: 'There is nothing to do.' }]
}

/** The error for a Module's check that did not pass, with advice that fits its checks file. */

import type { CheckResult } from '#schemas/check-report'
import { evidence, type Refusal } from '../../../base/errors/refusal.ts'
import type { Check } from '../../../base/project/checks-files.ts'
import { listed } from '../../../base/text/text.ts'
import { checkFailure } from '../../../kernel/checks/failure.ts'
import { describeNeeds } from '../../../kernel/isolate/needs/describe.ts'
import { type CheckAttempt, REFUSED_WRITE } from './attempt.ts'

const PROGRAM_NOT_FOUND = 127
/** As when `env -C FOLDER` cannot enter the folder. */
const ENV_FAILED = 125

export function moduleCheckFailure(
  check: Check,
  execution: CheckAttempt,
  base: CheckResult['base'],
): Refusal {
  const { argv, timeout_seconds: timeoutSeconds } = check
  const remedy = [remedyFor(check, execution), ...describeConnections(execution)].join('\n')
  const details = { argv, timeoutSeconds, remedy }
  if (base === undefined || base.status === 'passed') return checkFailure(execution, details)
  return checkFailure(execution, {
    ...details,
    note: base.same_failure
      ? 'It already fails in the same way on the base commit.'
      : 'It fails on the base commit too, but perhaps for another reason.',
    evidence: [evidence('check', base.log, `on the base commit ${base.commit}`)],
  })
}

function remedyFor(check: Check, { status, exit_code, log, needs }: CheckAttempt): string {
  const { file } = check
  if (needs)
    return describeNeeds(check, needs, { subject: 'check', place: `${check.id} in ${file}` })
  if (REFUSED_WRITE.test(log.quotation)) {
    return `A check can write only its copy of the project and $TMPDIR. Point the tool at one of them. For a path in a runtime path such as node_modules, list it under "scratch" in ${file}.`
  }
  if (status === 'timeout') return `Find what hangs, or raise "timeout_seconds" in ${file}.`
  if (exit_code === PROGRAM_NOT_FOUND) {
    return `Install the program, or correct "argv" in ${file}: it takes one word per item.`
  }
  if (exit_code === ENV_FAILED && check.argv[0] === 'env') {
    return `If the check's folder was moved, correct "argv" in ${file}. If it was deleted, remove the check there.`
  }
  return `Fix what the log reports: ${log.file}`
}

/** What else the proxy saw. It need not be why the check failed. */
function describeConnections({ network, needs }: CheckAttempt): string[] {
  const { refused = [], failures = [] } = network ?? {}
  return [
    ...failures.map((failure) => `The sandbox ${failure}`),
    ...(refused.length > 0 && !needs?.network
      ? [`The sandbox also refused ${listed(refused)}, but the log does not complain of that.`]
      : []),
  ]
}

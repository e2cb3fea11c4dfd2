/** The error for a Module's check that did not pass, with advice that fits its checks file. */
import type { CheckResult } from '#schemas/check-report'
import { evidence, type Refusal } from '../../base/errors/refusal.ts'
import type { Check } from '../../base/project/checks-files.ts'
import type { CheckExecution } from '../../kernel/checks/execute.ts'
import { checkFailure } from '../../kernel/checks/failure.ts'
import { REFUSED_WRITE } from './attempt.ts'

const PROGRAM_NOT_FOUND = 127

export function moduleCheckFailure(
  check: Check,
  execution: CheckExecution,
  base: CheckResult['base'],
): Refusal {
  const { argv, timeout_seconds: timeoutSeconds } = check
  const details = { argv, timeoutSeconds, remedy: remedyFor(check, execution) }
  if (base === undefined || base.status === 'passed') return checkFailure(execution, details)
  return checkFailure(execution, {
    ...details,
    note: base.same_failure
      ? 'It already fails in the same way on the base commit.'
      : 'It fails on the base commit too, but perhaps for another reason.',
    evidence: [evidence('check', base.log, `on the base commit ${base.commit}`)],
  })
}

function remedyFor({ file }: Check, { status, exit_code, log }: CheckExecution): string {
  if (REFUSED_WRITE.test(log.quotation)) {
    return `A check can write only its copy of the project and $TMPDIR. Point the tool at one of them. For a path in a runtime path such as node_modules, list it under "scratch" in ${file}.`
  }
  if (status === 'timeout') return `Find what hangs, or raise "timeout_seconds" in ${file}.`
  if (exit_code === PROGRAM_NOT_FOUND) {
    return `Install the program, or correct "argv" in ${file}: it takes one word per item.`
  }
  return `Fix what the log reports: ${log.file}`
}

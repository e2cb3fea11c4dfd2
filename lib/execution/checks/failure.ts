/** The error of a check that did not pass. */
import type { CheckResult } from '#schemas/check-report'
import { evidence, Refusal } from '../../base/errors/refusal.ts'
import type { Check } from '../../base/project/checks-files.ts'
import { shellCommand } from '../../base/text/text.ts'
import { FLOODED } from '../../kernel/check-output.ts'
import { REFUSED_WRITE } from './attempt.ts'
import type { Log } from './log.ts'

const QUOTED_WORDS = 30

export function failureOf(check: Check, result: CheckResult, output: Log): Refusal {
  const { status, exit_code, log, base } = result
  const isTimeout = status === 'timeout'
  const isFlood = exit_code === -1 && output.flooded.aborted
  const ending = isTimeout
    ? `was stopped after ${check.timeout_seconds} s`
    : isFlood
      ? FLOODED
      : `exited with status ${exit_code}`
  const { quotation } = output
  const failsOnBase = base !== undefined && base.status !== 'passed'
  const before = base?.same_failure
    ? 'It already fails in the same way on the base commit. '
    : failsOnBase
      ? 'It fails on the base commit too, but perhaps for another reason. '
      : ''
  return new Refusal({
    code: isTimeout ? 'check_timed_out' : 'check_failed',
    reason: isTimeout ? 'exhausted' : 'capability',
    explanation: 'a check reports, and repairs nothing',
    detail: `${commandText(check)} ${ending}. ${before}${quotation}`,
    evidence: [
      evidence('check', log),
      ...(failsOnBase ? [evidence('check', base.log, `on the base commit ${base.commit}`)] : []),
    ],
    remedy: isFlood
      ? 'Find what it repeats, or make it quieter.'
      : remedyFor(check, exit_code, quotation),
  })
}

/** `{tests}` can become thousands of words, which would drown the log that is quoted after them. */
export function commandText({ argv }: Pick<Check, 'argv'>): string {
  const rest = argv.length - QUOTED_WORDS
  return shellCommand(argv.slice(0, QUOTED_WORDS)) + (rest > 0 ? ` … (${rest} more)` : '')
}

function remedyFor({ file }: Check, exitCode: number, quotation: string): string {
  if (REFUSED_WRITE.test(quotation)) {
    return `A check can write only its copy of the project and $TMPDIR. Point the tool at one of them. For a path in a runtime path such as node_modules, list it under "scratch" in ${file}.`
  }
  if (exitCode === -1) return `Find what hangs, or raise "timeout_seconds" in ${file}.`
  if (exitCode === 127) {
    return `Install the program, or correct "argv" in ${file}: it takes one word per item.`
  }
  return 'Put right what the log reports.'
}

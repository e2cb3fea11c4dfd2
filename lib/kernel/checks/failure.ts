import { type Evidence, evidence, Refusal } from '../../base/errors/refusal.ts'
import { inMebibytes } from '../../base/files/sizes.ts'
import { shellCommand } from '../../base/text/text.ts'
import { type CheckExecution, NO_EXIT_CODE } from './execute.ts'
import { MAX_OUTPUT_BYTES } from './log.ts'

const QUOTED_WORDS = 30

export interface FailureDetails {
  argv: string[]
  timeoutSeconds: number
  remedy: string
  /** A sentence to put before the quotation from the log. */
  note?: string
  evidence?: Evidence[]
}

/** The error for a check that did not pass. */
export function checkFailure(
  execution: CheckExecution,
  { argv, timeoutSeconds, remedy, note, evidence: more = [] }: FailureDetails,
): Refusal {
  const { status, exit_code, log } = execution
  const isTimeout = status === 'timeout'
  const printedTooMuch = !isTimeout && exit_code === NO_EXIT_CODE
  const outcome = describeOutcome(execution, timeoutSeconds)
  return new Refusal({
    code: isTimeout ? 'check_timed_out' : 'check_failed',
    reason: isTimeout ? 'exhausted' : 'capability',
    explanation: 'a check only reports problems and does not fix them',
    detail: [`${commandText(argv)} ${outcome}.`, note, log.quotation].filter(Boolean).join(' '),
    evidence: [evidence('check', log.file), ...more],
    remedy: printedTooMuch ? 'Find out what it keeps printing, or make it print less.' : remedy,
  })
}

export function describeOutcome(
  { status, exit_code }: CheckExecution,
  timeoutSeconds: number,
): string {
  if (status === 'timeout') return `was stopped after ${timeoutSeconds} s`
  if (exit_code === NO_EXIT_CODE)
    return `was stopped for printing over ${inMebibytes(MAX_OUTPUT_BYTES)}`
  return `exited with status ${exit_code}`
}

/** Shortened, since `{tests}` can expand to thousands of words. */
export function commandText(argv: string[]): string {
  const rest = argv.length - QUOTED_WORDS
  return shellCommand(argv.slice(0, QUOTED_WORDS)) + (rest > 0 ? ` … (${rest} more)` : '')
}

import type { TestResult } from '#schemas/test-results'
import type { Check } from '../../../base/project/checks-files.ts'
import type { CheckCopy } from '../../../kernel/isolate/copies.ts'
import {
  type CopyExecution,
  type CopySite,
  runInCopy,
} from '../../../kernel/isolate/run-in-copy.ts'
import { reportsTests } from '../../reports/placeholders.ts'
import { applyEdits, type Edits } from './edits.ts'

/** Node reports a recursive mkdir on a read-only file system as ENOENT. */
export const REFUSED_WRITE = /EROFS|Read-only file system|ENOENT.*mkdir/i

export interface CheckAttempt extends CopyExecution {
  /** Undefined when the check names no report, and empty when it wrote none. */
  tests?: TestResult[]
  /** Why some or all of `tests` are missing. */
  testsProblem?: string
}

/** Runs a check's command in a copy of the project. `edits` are first made to that copy. */
export async function attemptCheck(
  check: Check,
  site: CopySite,
  logFile: string,
  edits?: Edits,
): Promise<CheckAttempt> {
  for (let copyAll = false; ; copyAll = true) {
    using copy = await site.copies.open(check, site.stop, { copyAll })
    if (edits) applyEdits(edits, copy.path)
    const attempt = await runWithReports(check, copy, site, logFile)
    // It may have tried to overwrite one of the large files that are only linked.
    const needsCopies =
      copy.hasLinks && attempt.status === 'failed' && REFUSED_WRITE.test(attempt.log.quotation)
    if (!needsCopies) return attempt
  }
}

async function runWithReports(
  check: Check,
  copy: CheckCopy,
  site: CopySite,
  logFile: string,
): Promise<CheckAttempt> {
  if (!reportsTests(check)) return runInCopy(check, copy, site, logFile)
  using reports = new (await import('../../reports/check-reports.ts')).CheckReports(check, copy)
  const mounts = [...copy.mounts, ...reports.mounts]
  const attempt = await runInCopy(reports.check, { ...copy, mounts }, site, logFile)
  return { ...attempt, ...(await reports.read(site.project.root, logFile)) }
}

import { Refusal } from '../../base/errors/refusal.ts'
import type { Part } from '../../base/parts.ts'
import { type CheckResult, toFinding } from '../machine/check.ts'
import { checkBubblewrap, checkGit, checkNode } from '../machine/programs.ts'

/** The quickest of the doctor's checks. Whether a sandbox really starts is left to the doctor. */
const REQUIRED_PROGRAMS: [Part[], () => CheckResult | Promise<CheckResult>][] = [
  [['distribution'], checkNode],
  [['distribution'], checkGit],
  [['harness', 'execution'], checkBubblewrap],
]

export async function requirePrograms(parts: Part[]): Promise<void> {
  for (const [needy, run] of REQUIRED_PROGRAMS) {
    const part = needy.find((each) => parts.includes(each))
    const fault = part && (await findFirstProblem(run))
    if (!fault) continue
    const detail = `the part "${part}" cannot work here: ${fault.detail}`
    const remedy =
      part === 'distribution'
        ? fault.fix
        : `${fault.fix} To install without it, run: concorde setup`
    throw new Refusal({ code: 'need_missing', reason: 'environment', detail, remedy })
  }
}

export async function findFirstProblem(run: () => CheckResult | Promise<CheckResult>) {
  try {
    return (await run()).findings?.[0]
  } catch (error) {
    return toFinding(error)
  }
}

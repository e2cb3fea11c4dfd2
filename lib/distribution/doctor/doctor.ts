import type { CheckOutcome, DoctorReport } from '#schemas/doctor'
import { commandTable } from '../../base/installation/installation.ts'
import { installedParts, type Part } from '../../base/parts.ts'
import type { Project } from '../../base/project/project.ts'
import { isAvailable } from '../../cli/load.ts'
import { type CheckContext, type CheckResult, skipped, toFinding } from '../machine/check.ts'
import { CHECKS, type Check } from './checks.ts'

/** Runs all checks, or `only` those with these ids. */
export async function runDoctor(
  project: Project | undefined,
  only?: string[],
): Promise<DoctorReport> {
  const context = { project, parts: listAvailableParts(project) }
  const checks: CheckOutcome[] = []
  /** For each check that failed or was skipped for a failure, the check that failed. */
  const failedBecauseOf = new Map<string, string>()
  for (const check of CHECKS.filter(({ id }) => only?.includes(id) ?? true)) {
    const failedCheck = check.after && failedBecauseOf.get(check.after)
    const result = failedCheck
      ? skipped(`${failedCheck} has a problem`)
      : await runCheck(check, { ...context, found: checks.flatMap(({ findings }) => findings) })
    const outcome = toOutcome(check.id, result)
    if (failedCheck || outcome.status === 'problem')
      failedBecauseOf.set(check.id, failedCheck || check.id)
    checks.push(outcome)
  }
  return { healthy: failedBecauseOf.size === 0, project: project?.root ?? null, checks }
}

async function runCheck({ parts, run }: Check, context: CheckContext): Promise<CheckResult> {
  if (parts && !parts.some((part) => context.parts.includes(part))) {
    return skipped(`it is for the part ${parts.join(' or ')}, which is not installed`)
  }
  try {
    return await run(context)
  } catch (error) {
    return { findings: [toFinding(error)] }
  }
}

function toOutcome(
  id: string,
  { summary = '', findings = [], isSkipped }: CheckResult,
): CheckOutcome {
  const worst = findings.find(({ severity }) => severity === 'problem') ?? findings[0]
  return { id, status: isSkipped ? 'skipped' : (worst?.severity ?? 'ok'), summary, findings }
}

function listAvailableParts(project: Project | undefined): Part[] {
  const { commands } = commandTable()
  const isHere = (part: Part) =>
    commands.some((entry) => entry.part === part && isAvailable(entry, undefined))
  return installedParts(project?.root).filter(isHere)
}

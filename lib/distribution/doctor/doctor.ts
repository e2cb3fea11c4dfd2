import type { CheckOutcome, DoctorReport } from '#schemas/doctor'
import { commandTable } from '../../base/installation/installation.ts'
import { installedParts, PARTS, type Part } from '../../base/parts.ts'
import type { Project } from '../../base/project/project.ts'
import { isAvailable } from '../../cli/load.ts'
import { findingOf, type Seen, type Subject, skipped } from './check.ts'
import { CHECKS, type Check } from './checks.ts'

export async function examine(project: Project | undefined): Promise<DoctorReport> {
  const subject = { project, parts: partsOf(project) }
  const checks: CheckOutcome[] = []
  /** Each check that cannot be built on, with the one that has the problem. */
  const blame = new Map<string, string>()
  for (const check of CHECKS) {
    const blamed = check.after && blame.get(check.after)
    const seen = blamed ? skipped(`${blamed} has a problem`) : await attempt(check, subject)
    const outcome = outcomeOf(check.id, seen)
    if (blamed || outcome.status === 'problem') blame.set(check.id, blamed || check.id)
    checks.push(outcome)
  }
  return { healthy: blame.size === 0, project: project?.root ?? null, checks }
}

async function attempt({ parts, examine }: Check, subject: Subject): Promise<Seen> {
  if (parts && !parts.some((part) => subject.parts.includes(part))) {
    return skipped(`it is for the part ${parts.join(' or ')}, which is not installed`)
  }
  try {
    return await examine(subject)
  } catch (error) {
    return { findings: [findingOf(error)] }
  }
}

function outcomeOf(id: string, { summary = '', findings = [], isSkipped }: Seen): CheckOutcome {
  const worst = findings.find(({ severity }) => severity === 'problem') ?? findings[0]
  return { id, status: isSkipped ? 'skipped' : (worst?.severity ?? 'ok'), summary, findings }
}

function partsOf(project: Project | undefined): Part[] {
  const { commands } = commandTable()
  const isHere = (part: Part) =>
    commands.some((entry) => entry.part === part && isAvailable(entry, undefined))
  try {
    return installedParts(project?.root).filter(isHere)
  } catch {
    // The check of the receipt reports that it cannot be read.
    return PARTS.filter(isHere)
  }
}

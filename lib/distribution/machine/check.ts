import type { DoctorFinding } from '#schemas/doctor'
import { asRefusal } from '../../base/errors/refusal.ts'
import type { Part } from '../../base/parts.ts'
import type { Project } from '../../base/project/project.ts'

export interface CheckContext {
  project?: Project
  parts: Part[]
  /** What the earlier checks have found. */
  found?: DoctorFinding[]
}

export type ProjectCheckContext = CheckContext & { project: Project }

export interface CheckResult {
  summary?: string
  findings?: DoctorFinding[]
  /** There was nothing to check, and `summary` says why. */
  isSkipped?: true
}

/** A refusal that it throws is reported as a problem. */
export type RunCheck<Given = CheckContext> = (context: Given) => CheckResult | Promise<CheckResult>

export function skipped(summary: string): CheckResult {
  return { summary, isSkipped: true }
}

export function skipOutsideProject(run: RunCheck<ProjectCheckContext>): RunCheck {
  return ({ project, ...rest }) =>
    project ? run({ project, ...rest }) : skipped('this is not a Git project')
}

export function problem(code: string, detail: string, fix: string): DoctorFinding {
  return { severity: 'problem', code, detail, fix }
}

export function warning(code: string, detail: string, fix: string): DoctorFinding {
  return { severity: 'warning', code, detail, fix }
}

/** `warningCodes` are those that only mean that a setup step has not been done yet. */
export function toFinding(error: unknown, warningCodes: string[] = []): DoctorFinding {
  const { code, locatedDetail, fields } = asRefusal(error)
  return (warningCodes.includes(code) ? warning : problem)(code, locatedDetail, fields.remedy)
}

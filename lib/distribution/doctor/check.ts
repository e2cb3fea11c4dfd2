import type { Ailment } from '#schemas/doctor'
import { asRefusal } from '../../base/errors/refusal.ts'
import type { Part } from '../../base/parts.ts'
import type { Project } from '../../base/project/project.ts'

/** What is examined. */
export interface Subject {
  project?: Project
  parts: Part[]
}

export type InProject = Required<Subject>

export interface Seen {
  summary?: string
  findings?: Ailment[]
  /** There was nothing to examine, and `summary` says why. */
  isSkipped?: true
}

/** A refusal that it throws is its problem. */
export type Examine<Given = Subject> = (subject: Given) => Seen | Promise<Seen>

export function skipped(summary: string): Seen {
  return { summary, isSkipped: true }
}

export function inProject(examine: Examine<InProject>): Examine {
  return ({ project, parts }) =>
    project ? examine({ project, parts }) : skipped('this is not a Git project')
}

export function problem(code: string, detail: string, fix: string): Ailment {
  return { severity: 'problem', code, detail, fix }
}

export function warning(code: string, detail: string, fix: string): Ailment {
  return { severity: 'warning', code, detail, fix }
}

/** A refusal as a finding. One of `notYet` only tells of a step that is still to take. */
export function findingOf(error: unknown, notYet: string[] = []): Ailment {
  const { code, locatedDetail, fields } = asRefusal(error)
  return (notYet.includes(code) ? warning : problem)(code, locatedDetail, fields.remedy)
}

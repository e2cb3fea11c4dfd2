/**
 * The reviewers and architects of a panel. Each reviews the Module without seeing the others'
 * findings.
 */
import type { Grant } from '#schemas/grant'
import type { PanelReview } from '#schemas/spec-panel-output'
import type { SpecFinding, SpecReviewClaim } from '#schemas/spec-review-claim'
import writing from '../../../protocol/writing.md'
import claimSchema from '../../../schemas/spec-review-claim.json'
import findingsGuide from '../../../share/prompts/method/common/findings.md'
import architect from '../../../share/prompts/method/panel-architect.md'
import reviewer from '../../../share/prompts/method/panel-reviewer.md'
import { asRefusal, type Refusal } from '../../base/errors/refusal.ts'
import { Blocked } from '../../execution/runs/outcome.ts'
import type { Run } from '../../execution/runs/run.ts'
import { fillTemplate } from '../brief/markdown.ts'
import { Citations } from '../output/citations.ts'
import { parseLocation } from '../output/locations.ts'
import { createWorker } from '../steps/worker.ts'
import { requestCitedReview } from './cited-review.ts'
import { earlierIssuesText, type ModuleIssues } from './module-issues.ts'

export interface PanelMember extends Pick<PanelReview, 'role' | 'seat'> {
  grant: Grant
}

const BRIEFS = { reviewer, architect }

export function listMembers(
  role: PanelMember['role'],
  number: number,
  grant: Grant,
): PanelMember[] {
  return Array.from({ length: number }, (_, index) => ({ role, seat: index + 1, grant }))
}

/** Worker ids such as `reviewer1` and `reviewer2`. */
export function listMemberIds(role: PanelMember['role'], number: number): string[] {
  return Array.from({ length: number }, (_, index) => `${role}${index + 1}`)
}

/** What every member of a panel is told about findings. */
export function buildPanelSections(issues: ModuleIssues | undefined) {
  return {
    findings: fillTemplate(findingsGuide, { earlier: earlierIssuesText(issues) }),
    protocol: writing,
  }
}

/** Moves a line or an anchor that the worker wrote into `path` to its own field. */
export function locateFinding(citations: Citations, finding: SpecFinding) {
  const { path, first, anchor } = parseLocation(citations.normalizeLocation(finding.path))
  return { path, line: finding.line ?? first, anchor: finding.anchor ?? anchor }
}

export function validateFindingLocation(citations: Citations, finding: SpecFinding) {
  const { path, line } = locateFinding(citations, finding)
  return citations.validateLocation(line ? `${path}:${line}` : path)
}

export async function runMember(
  run: Run,
  module: string,
  { role, seat, grant }: PanelMember,
  issues: ModuleIssues | undefined,
): Promise<{ review: PanelReview; failure?: Refusal }> {
  const who = { worker: `${role}${seat}`, role, seat }
  try {
    const worker = await createWorker(run, { id: who.worker, grant, schema: claimSchema })
    const citations = new Citations(run.project.root, grant)
    const { findings, rejected, resolved } = await requestCitedReview<SpecReviewClaim>(
      worker,
      worker.buildBrief(BRIEFS[role], buildPanelSections(issues)),
      (finding) => [validateFindingLocation(citations, finding)],
    )
    const labelled = findings.map((finding, index) => ({
      ...finding,
      module,
      ...locateFinding(citations, finding),
      label: `${role[0]}${seat}.${index + 1}`,
    }))
    return { review: { ...who, status: 'ok', findings: labelled, rejected, resolved } }
  } catch (error) {
    const status = error instanceof Blocked ? 'blocked' : 'failed'
    const review: PanelReview = { ...who, status, findings: [], rejected: [], resolved: [] }
    return { review, failure: asRefusal(error) }
  }
}

/** The reviewers and architects of a panel, who judge a Module without knowing of one another. */
import type { Grant } from '#schemas/grant'
import type { PanelReview } from '#schemas/spec-panel-output'
import type { SpecFinding, SpecReviewClaim } from '#schemas/spec-review-claim'
import writing from '../../../protocol/writing.md'
import claimSchema from '../../../schemas/spec-review-claim.json'
import findingsGuide from '../../../share/prompts/method/common/findings.md'
import architect from '../../../share/prompts/method/panel-architect.md'
import reviewer from '../../../share/prompts/method/panel-reviewer.md'
import { asRefusal, type Refusal } from '../../base/errors/refusal.ts'
import { Blocked } from '../../execution/runs/ending.ts'
import type { Run } from '../../execution/runs/run.ts'
import { Citations } from '../citations.ts'
import { placeOf } from '../places.ts'
import { fill } from '../prompt.ts'
import { hire } from '../worker-steps.ts'
import { citedReview } from './cited.ts'
import { type Docket, earlierText } from './docket.ts'

export interface Seat extends Pick<PanelReview, 'role' | 'seat'> {
  grant: Grant
}

const BRIEFS = { reviewer, architect }

export function seatsOf(role: Seat['role'], number: number, grant: Grant): Seat[] {
  return Array.from({ length: number }, (_, index) => ({ role, seat: index + 1, grant }))
}

/** The ids of the workers that fill `number` seats. */
export function seatIds(role: Seat['role'], number: number): string[] {
  return Array.from({ length: number }, (_, index) => `${role}${index + 1}`)
}

/** What every member of a panel is told about findings. */
export function panelWords(docket: Docket | undefined) {
  return { findings: fill(findingsGuide, { earlier: earlierText(docket) }), protocol: writing }
}

/** A finding's place, with a line or an anchor that was written into `path` moved to its own field. */
export function placeIn(citations: Citations, finding: SpecFinding) {
  const { path, first, anchor } = placeOf(citations.plain(finding.path))
  return { path, line: finding.line ?? first, anchor: finding.anchor ?? anchor }
}

export function faultOfPlace(citations: Citations, finding: SpecFinding) {
  const { path, line } = placeIn(citations, finding)
  return citations.faultOfLocation(line ? `${path}:${line}` : path)
}

export async function sit(
  run: Run,
  module: string,
  { role, seat, grant }: Seat,
  docket: Docket | undefined,
): Promise<{ review: PanelReview; failure?: Refusal }> {
  const who = { worker: `${role}${seat}`, role, seat }
  try {
    const worker = await hire(run, { id: who.worker, grant, schema: claimSchema })
    const citations = new Citations(run.project.root, grant)
    const { findings, rejected, resolved } = await citedReview<SpecReviewClaim>(
      worker,
      worker.brief(BRIEFS[role], panelWords(docket)),
      (finding) => [faultOfPlace(citations, finding)],
    )
    const labelled = findings.map((finding, index) => ({
      ...finding,
      module,
      ...placeIn(citations, finding),
      label: `${role[0]}${seat}.${index + 1}`,
    }))
    return { review: { ...who, status: 'ok', findings: labelled, rejected, resolved } }
  } catch (error) {
    const status = error instanceof Blocked ? 'blocked' : 'failed'
    const review: PanelReview = { ...who, status, findings: [], rejected: [], resolved: [] }
    return { review, failure: asRefusal(error) }
  }
}

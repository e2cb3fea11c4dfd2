import type { Grant } from '#schemas/grant'
import type { MergedFinding, SpecChairClaim } from '#schemas/spec-chair-claim'
import type { PanelReview } from '#schemas/spec-panel-output'
import claimSchema from '../../../schemas/spec-chair-claim.json'
import brief from '../../../share/prompts/method/panel-chair.md'
import { evidence } from '../../base/errors/refusal.ts'
import { count } from '../../base/text/text.ts'
import type { Run } from '../../execution/runs/run.ts'
import { fencedJson } from '../brief/markdown.ts'
import { Citations } from '../output/citations.ts'
import { validateEachOnce } from '../output/validators.ts'
import { createWorker, type Worker } from '../steps/worker.ts'
import type { ModuleIssues } from './module-issues.ts'
import { buildPanelSections, locateFinding, validateFindingLocation } from './panel-members.ts'

export function createChair(run: Run, grant: Grant): Promise<Worker> {
  return createWorker(run, { id: 'chair', grant, schema: claimSchema })
}

/**
 * Has the chair merge all reviews into one report. Each finding must be merged or rejected exactly
 * once.
 */
export async function mergeReviews(
  run: Run,
  chair: Worker,
  reviews: PanelReview[],
  issues?: ModuleIssues,
) {
  const sources = reviews.flatMap(({ findings }) => findings)
  const labels = sources.map(({ label }) => label)
  if (labels.length === 0 && reviews.every(({ resolved }) => resolved.length === 0)) {
    return { findings: [], rejected: [], resolved: [] }
  }
  const citations = new Citations(run.project.root, chair.grant)
  const received = reviews.map(({ worker, findings, resolved }) => ({ worker, findings, resolved }))
  const message = chair.buildBrief(brief, {
    ...buildPanelSections(issues),
    reviews: fencedJson(received),
  })
  const report = await chair.requestOutput<SpecChairClaim>(message, {
    report_unaccounted: ({ findings, rejected }) =>
      validateEachOnce(
        labels,
        [...findings.flatMap(({ sources }) => sources), ...rejected.map(({ source }) => source)],
        '"sources" and "rejected" together',
      ),
  })
  const tally = `${count(labels.length, 'finding')} became ${report.findings.length}, and ${report.rejected.length} rejected`
  run.evidence.push(evidence('panel-accounting', chair.grant.modules.join(), tally))
  // If the chair cites a wrong location, the first source finding's is used, which was already
  // checked.
  const cited = (finding: MergedFinding) =>
    (validateFindingLocation(citations, finding) &&
      sources.find(({ label }) => label === finding.sources[0])) ||
    finding
  const findings = report.findings.map((finding) => ({
    ...finding,
    ...locateFinding(citations, cited(finding)),
    workers: new Set(finding.sources.map((label) => label.split('.')[0])).size,
  }))
  return { ...report, findings }
}

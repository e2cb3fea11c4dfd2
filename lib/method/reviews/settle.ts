/** From a Module's findings to its Issues and its outcome. */

import type { EarlierIssues } from '#schemas/earlier-issues'
import type { IssueReport } from '#schemas/issue-report'
import type { ReviewOutcome } from '#schemas/review-outcome'
import type { Resolution } from '#schemas/spec-review-claim'
import { asRefusal, evidence, passedOn, type Refusal } from '../../base/errors/refusal.ts'
import { count } from '../../base/text/text.ts'
import type { Run } from '../../execution/runs/run.ts'
import type { Docket, Report } from './docket.ts'

/** What the findings of both reviews have. */
export interface Finding extends Pick<IssueReport, 'tier' | 'severity' | 'title' | 'impact'> {
  problem: string
  evidence: string
  suggestion: string
  earlier?: string | null
}

export interface Judgement<Found extends Finding> {
  module: string
  docket: Docket | undefined
  /** The context identity of the grant under which it was made. */
  context: string
  findings: Found[]
  resolved: Resolution[]
  /** The fields of a finding's Issue that depend on the kind of review. */
  particulars(finding: Found): Pick<Report, 'type' | 'subtype' | 'basis' | 'evidence'>
}

export async function settle<Found extends Finding>(run: Run, judgement: Judgement<Found>) {
  const { module, docket, context, particulars } = judgement
  let failure: Refusal | undefined
  const findings: (Found & { module: string; issue: string | null })[] = []
  for (const finding of judgement.findings) {
    const { tier, severity, title, impact, problem, suggestion, earlier } = finding
    const description = `${problem}\n\nEvidence: ${finding.evidence}\n\nSuggestion: ${suggestion}`
    const report = { tier, severity, title, impact, description, ...particulars(finding) }
    // After one failure the others would only wait for the same lock, or meet the same hook.
    const filing =
      failure || run.signal.aborted ? undefined : docket?.file(report, earlier, context)
    const issue = await filing?.catch((error) => {
      const detail = `the findings on ${module} could not all be recorded as Issues`
      failure = passedOn(asRefusal(error), detail, 'issues_unreported')
    })
    findings.push({ ...finding, module, issue: issue ?? null })
  }
  const unrecorded = findings.filter(({ issue }) => issue === null).length
  if (unrecorded > 0) {
    const why = docket ? 'filing was cut short' : 'the part issues is not installed'
    run.evidence.push(
      evidence('issues-not-recorded', module, `${count(unrecorded, 'finding')}: ${why}`),
    )
  }

  const earlier_issues = docket ? earlierIssues(docket, judgement) : null
  const standing = [...findings, ...(earlier_issues?.carried ?? [])]
  const blocks = standing.some(({ tier }) => tier !== 'suggestion')
  const outcome: ReviewOutcome = blocks ? 'changes_required' : 'accepted'
  return { outcome, findings, earlier_issues, failure }
}

function earlierIssues<Found extends Finding>(
  docket: Docket,
  { findings, resolved: claims }: Judgement<Found>,
): EarlierIssues {
  const repeated = findings.flatMap(({ earlier }) => earlier ?? [])
  const unknown = 'it is no open Issue that this Operation reported for the Module'
  const ignored = repeated
    .filter((id) => !docket.has(id))
    .map((issue) => ({ issue, reason: unknown }))
  const resolved = new Map<string, Resolution>()
  for (const claim of claims) {
    const { issue } = claim
    if (repeated.includes(issue)) ignored.push({ issue, reason: 'it is also reported again' })
    else if (docket.has(issue)) resolved.set(issue, claim)
    else ignored.push({ issue, reason: unknown })
  }
  const carried = docket.earlier
    .filter(({ issue }) => !resolved.has(issue) && !repeated.includes(issue))
    .map(({ issue, severity, tier, title }) => ({ issue, severity, tier, title }))
  return { carried, resolved: [...resolved.values()], ignored }
}

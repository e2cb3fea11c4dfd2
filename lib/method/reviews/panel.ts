import type { ModulePanel } from '#schemas/spec-panel-output'
import type { SpecFinding } from '#schemas/spec-review-claim'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { Blocked } from '../../execution/runs/outcome.ts'
import type { Run } from '../../execution/runs/run.ts'
import { computeGrant } from '../steps/grant.ts'
import { ModuleIssues, type NewReport } from './module-issues.ts'
import { createChair, mergeReviews } from './panel-chair.ts'
import { listMembers, runMember } from './panel-members.ts'
import { recordFindings } from './record-findings.ts'
import type { Reviewed } from './verdict.ts'

export interface PanelSize {
  reviewers: number
  architects: number
}

/** Findings of any other dimension are limitations: the Spec is still true, only harder to use. */
const GAPS: Partial<Record<SpecFinding['dimension'], NewReport['subtype']>> = {
  obligations: 'missing-contract',
  context: 'missing-contract',
  interfaces: 'missing-contract',
  dependencies: 'missing-contract',
  'failure-containment': 'missing-contract',
  terminology: 'spec-conflict',
  consistency: 'spec-conflict',
}

/** Prepares the panel for one Module and computes its grants, without launching a worker. */
export async function createPanel(run: Run, module: string, { reviewers, architects }: PanelSize) {
  const modules = [module]
  const own = await computeGrant(run, 'review-spec', { modules })
  const whole =
    architects > 0 ? await computeGrant(run, 'review-architecture', { modules }) : undefined
  const members = [
    ...listMembers('reviewer', reviewers, own),
    ...listMembers('architect', architects, whole ?? own),
  ]
  const identities = {
    context_identity: own.context_identity,
    architecture_identity: whole?.context_identity ?? null,
  }
  return { module, identities, members, chair: await createChair(run, whole ?? own) }
}

export async function runPanel(
  run: Run,
  { module, identities, members, chair }: Awaited<ReturnType<typeof createPanel>>,
): Promise<Reviewed<ModulePanel>> {
  const nothing = { reviews: [], findings: [], rejected: [], earlier_issues: null }
  const output: ModulePanel = { module, outcome: 'incomplete', ...identities, ...nothing }
  const failures: Refusal[] = []
  try {
    const issues = await ModuleIssues.load(run, module)
    const results = await run.budget.sideBySide.map(members, (member) =>
      runMember(run, module, member, issues),
    )
    output.reviews = results.map(({ review }) => review)
    const memberFailures = results.flatMap(({ failure }) => failure ?? [])
    if (memberFailures.length > 0)
      failures.push(panelIncomplete(module, memberFailures, members.length))

    // Finished reviews are merged and recorded even if another member failed, because they are
    // already paid for.
    const { rejected, ...report } = await run.budget.sideBySide(() =>
      mergeReviews(run, chair, output.reviews, issues),
    )
    const context = chair.grant.context_identity
    const review = { module, issues, context, ...report, issueFields }
    const { failure, ...recorded } = await recordFindings<(typeof report.findings)[number]>(
      run,
      review,
    )
    Object.assign(output, recorded, { rejected })
    if (failure) failures.push(failure)
  } catch (error) {
    failures.push(asRefusal(error))
  }
  return { output, failures }
}

function issueFields({ dimension, path, line, anchor }: SpecFinding) {
  const subtype = GAPS[dimension] ?? null
  const description = [line && `line ${line}`, anchor && `at #${anchor}`].filter(Boolean).join(', ')
  return {
    type: subtype ? ('gap' as const) : ('limitation' as const),
    subtype,
    basis: `A panel's review of the Spec, for ${dimension}`,
    evidence: [{ path, description: description || 'the whole document' }],
  }
}

function panelIncomplete(module: string, causes: Refusal[], members: number): Refusal {
  const ErrorClass = causes.every((cause) => cause instanceof Blocked) ? Blocked : Refusal
  return new ErrorClass({
    code: 'panel_short',
    reason: causes[0]?.fields.reason,
    detail: `${causes.length} of the ${members} members of the panel on ${module} gave no review: ${causes[0]?.message}`,
    remedy: causes[0]?.fields.remedy ?? '',
    causes,
  })
}

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { CodeFinding, CodeReviewClaim } from '#schemas/code-review-claim'
import type { ModuleReview } from '#schemas/code-review-output'
import claimSchema from '../../../schemas/code-review-claim.json'
import brief from '../../../share/prompts/method/code-review.md'
import findingsGuide from '../../../share/prompts/method/common/findings.md'
import { asRefusal } from '../../base/errors/refusal.ts'
import type { Run } from '../../execution/runs/run.ts'
import { Citations } from '../citations.ts'
import { grantFor } from '../grant-step.ts'
import { placeOf } from '../places.ts'
import { fill } from '../prompt.ts'
import { hire } from '../worker-steps.ts'
import { citedReview } from './cited.ts'
import type { Scope } from './code-scope.ts'
import { Docket, earlierText, type Report } from './docket.ts'
import { settle } from './settle.ts'
import type { Reviewed } from './verdict.ts'

/** Which Issue each kind of finding is, and whether it has to name what it rests on. */
const KINDS: Record<
  CodeFinding['kind'],
  Pick<Report, 'type' | 'subtype'> & { needsBasis: boolean }
> = {
  violation: { type: 'gap', subtype: 'implementation-spec-mismatch', needsBasis: true },
  defect: { type: 'bug', subtype: null, needsBasis: false },
  'missing-test': { type: 'limitation', subtype: null, needsBasis: true },
  'out-of-scope': { type: 'limitation', subtype: null, needsBasis: false },
  'spec-gap': { type: 'gap', subtype: 'missing-contract', needsBasis: false },
  'spec-challenge': { type: 'gap', subtype: 'spec-conflict', needsBasis: true },
}

const NOTHING_TO_REVIEW = {
  summary: 'It has nothing to review.',
  findings: [],
  rejected: [],
  resolved: [],
}

/** The reviewer of one Module, with its part of the scope. It has not been launched yet. */
export async function assign(run: Run, module: string, scope: Scope) {
  const grant = await grantFor(run, 'review-code', { modules: [module] })
  const worker = await hire(run, { grant, schema: claimSchema })
  return { module, worker, share: await scope.shareOf(module, grant) }
}

export async function reviewCode(
  run: Run,
  { module, worker, share }: Awaited<ReturnType<typeof assign>>,
  told: { focus: string; checks: string },
): Promise<Reviewed<ModuleReview>> {
  const { root } = run.project
  const context = worker.grant.context_identity
  const nothing = { summary: '', findings: [], rejected: [], earlier_issues: null }
  const output: ModuleReview = {
    module,
    outcome: 'incomplete',
    context_identity: context,
    ...nothing,
  }
  try {
    const docket = await Docket.of(run, module)
    const citations = new Citations(root, worker.grant, share.unreadable)
    const guide = fill(findingsGuide, { earlier: earlierText(docket) })
    const { summary, rejected, resolved, ...claim } =
      share.reviewed.length + share.namedOnly.length === 0
        ? NOTHING_TO_REVIEW
        : await citedReview<CodeReviewClaim>(
            worker,
            worker.brief(brief, { ...told, scope: share.text, findings: guide }),
            ({ kind, basis, locations }) => [
              citations.faultOfBasis(basis, { isNeeded: KINDS[kind].needsBasis }),
              ...locations.map((location) => citations.faultOfLocation(location)),
            ],
          )
    const findings = claim.findings.map((finding) => ({
      ...finding,
      basis: citations.plainBasis(finding.basis),
      locations: finding.locations.map((location) => citations.plain(location)),
    }))
    const particulars = (finding: CodeFinding) => particularsOf(root, finding)
    const judgement = { module, docket, context, findings, resolved, particulars }
    const { failure, ...settled } = await settle(run, judgement)
    return {
      output: { ...output, summary, rejected, ...settled },
      failures: failure ? [failure] : [],
    }
  } catch (error) {
    return { output, failures: [asRefusal(error)] }
  }
}

function particularsOf(root: string, { kind, basis, locations }: CodeFinding) {
  const { type, subtype } = KINDS[kind]
  const evidence = locations
    .map((location) => ({ path: placeOf(location).path, description: location }))
    .filter(({ path }) => existsSync(join(root, path)))
  return { type, subtype, basis: basis ?? `A review of ${locations.join(', ')}`, evidence }
}

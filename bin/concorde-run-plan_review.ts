import type { PlanReviewOutput } from '#schemas/plan-review-output'
import { count } from '../lib/base/text/text.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import { Citations } from '../lib/method/citations.ts'
import { keepFile } from '../lib/method/kept-text.ts'
import { verdictOn } from '../lib/method/objections.ts'
import { discussionOf, discussionText, planScrutiny } from '../lib/method/plan-review.ts'
import { fenced } from '../lib/method/prompt.ts'
import { hire } from '../lib/method/worker-steps.ts'
import claimSchema from '../schemas/plan-review-claim.json'
import brief from '../share/prompts/method/plan-review.md'

export default operation({
  name: 'plan_review',
  part: 'method',
  summary: "Have a reviewer judge a plan against the task's goal, the Specs and the code",
  workers: ['reviewer'],
  parameters: {
    plan: { type: 'string', value: 'FILE', required: true, help: 'The plan, as text.' },
    accept: {
      type: 'pairs',
      value: 'FINDING TEXT',
      help: 'Accept a finding of the review in --input, and say how the plan settles it.',
    },
    reject: { type: 'pairs', value: 'FINDING TEXT', help: 'Reject one, and say why.' },
  },

  async steps(input, run) {
    const plan = await keepFile(run, 'plan', input.plan)
    const discussion = discussionOf(run, input.accept, input.reject)
    const reviewer = await hire(run, { id: 'reviewer', grant: 'review-code', schema: claimSchema })
    const citations = new Citations(run.project.root, reviewer.grant)
    const claim = await reviewer.ask(
      reviewer.brief(brief, { plan: fenced(plan.text), discussion: discussionText(discussion) }),
      await planScrutiny(run, discussion, citations),
    )
    const findings = claim.findings.map((finding) => ({
      ...finding,
      basis: citations.plainBasis(finding.basis),
      locations: finding.locations.map((location) => citations.plain(location)),
    }))
    const verdict = verdictOn(findings)
    const output = { plan: plan.record, ...discussion, ...claim, findings, verdict }
    run.output = output satisfies PlanReviewOutput
    return `Review ${discussion.iteration} of the plan: ${verdict}, with ${count(findings.length, 'finding')}`
  },
})

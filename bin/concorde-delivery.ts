import { evidence } from '../lib/base/errors/refusal.ts'
import { cancelled } from '../lib/base/process/cancellation.ts'
import { executionCommand } from '../lib/execution/runs/operation.ts'
import { commitDelivery, requireCommittable } from '../lib/kernel/delivery/commit.ts'
import { measureWorkspace } from '../lib/kernel/delivery/measure.ts'
import { assess } from '../lib/method/readiness/assess.ts'
import { mendSpecs } from '../lib/method/readiness/mends.ts'
import {
  blockedBy,
  nothingToDeliver,
  READINESS_PARAMETERS,
  readySummary,
} from '../lib/method/readiness/verdicts.ts'

export default executionCommand({
  name: 'delivery',
  part: 'method',
  summary: "Validate a task's workspace, and commit exactly what was validated",
  parameters: READINESS_PARAMETERS,

  async steps(input, run, binding) {
    await requireCommittable(binding)
    const { changed, base } = await measureWorkspace(binding)
    if (changed.length === 0) throw nothingToDeliver(base)

    using mends = await mendSpecs(run)
    const assessment = await assess(run, binding, input)
    const [first] = assessment.blockers
    // These two kinds come last, and have codes of their own.
    if (first?.kind === 'scenario' || first?.kind === 'commit') throw first.cause
    if (first) throw blockedBy('not_ready', assessment)

    if (run.signal.aborted) throw cancelled(run.signal)
    run.step('committing')
    const delivery = await commitDelivery(binding, assessment.readiness.inputs)
    mends.keep()
    const { commit, branch, recovered } = delivery
    run.output = delivery
    run.evidence.push(evidence('commit', commit, branch))
    run.trace.refer(recovered ? 'found_commit' : 'commit', commit)
    const verb = recovered ? 'Already delivered' : 'Delivered'
    return `${verb} as ${commit.slice(0, 12)}: ${readySummary(assessment.readiness)}`
  },
})

import { cancelled } from '../lib/base/cancellation.ts'
import { evidence } from '../lib/base/errors.ts'
import { executionCommand } from '../lib/execution/runs/operation.ts'
import { commitDelivery, requireCommittable } from '../lib/kernel/delivery/commit.ts'
import { measureWorkspace } from '../lib/kernel/delivery/measure.ts'
import { assess } from '../lib/method/readiness/assess.ts'
import {
  blockedBy,
  nothingToDeliver,
  readySummary,
  unverifiedScenarios,
} from '../lib/method/readiness/verdicts.ts'

export default executionCommand({
  name: 'delivery',
  part: 'method',
  summary: "Validate a task's workspace, and commit exactly what was validated",
  parameters: {
    adoption: {
      type: 'switch',
      help: 'The Specs describe code that was there before, so new scenarios need no tests yet.',
    },
  },

  async steps({ adoption }, run, binding) {
    await requireCommittable(binding)
    const inputs = await measureWorkspace(binding)
    if (inputs.changed.length === 0) throw nothingToDeliver(inputs.base)

    const assessment = await assess(run, binding, inputs)
    const unverified = adoption ? undefined : await unverifiedScenarios(run, assessment)
    if (!assessment.readiness.ready) throw blockedBy('not_ready', assessment, unverified)
    if (unverified) throw unverified

    if (run.cancel.aborted) throw cancelled(run.cancel)
    run.step('committing')
    const delivery = await commitDelivery(binding, inputs)
    const { commit, branch, recovered } = delivery
    run.output = delivery
    run.evidence.push(evidence('commit', commit, branch))
    run.trace.refer(recovered ? 'found_commit' : 'commit', commit)
    const verb = recovered ? 'Already delivered' : 'Delivered'
    return `${verb} as ${commit.slice(0, 12)}: ${readySummary(assessment.readiness)}`
  },
})

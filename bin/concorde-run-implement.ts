import type { CheckRun } from '#schemas/check-report'
import { evidence } from '../lib/base/errors.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import { contextOf } from '../lib/method/briefing.ts'
import { describeChecks, failuresOf, runChecks } from '../lib/method/check-steps.ts'
import { implementOutput, implementSummary, stillFailing } from '../lib/method/implement.ts'
import { fill } from '../lib/method/prompt.ts'
import { grantFor, requireOk, roundFolder, Worker } from '../lib/method/worker-steps.ts'
import claimSchema from '../schemas/implement-claim.json'
import repair from '../share/prompts/checks-failed.md'
import brief from '../share/prompts/implement.md'

export default operation({
  name: 'implement',
  summary: "Have a worker change the Modules' code until the checks pass",
  parameters: {
    goal: { type: 'string', value: 'TEXT', help: "What to achieve; by default the task's goal." },
    rounds: {
      type: 'number',
      value: 'N',
      whole: true,
      help: 'Resume the worker at most N times on failed checks; by default limits.rounds.',
    },
  },

  async steps(input, run, binding) {
    const goal = input.goal ?? binding.goal
    const grant = await grantFor(run, 'implement')
    const worker = new Worker(run, grant, claimSchema)
    let message = fill(brief, {
      goal,
      task: binding.goal,
      modules: run.modules.join(', '),
      checks: await describeChecks(run),
      context: contextOf(grant, run.inputs),
    })

    let report: CheckRun | undefined
    while (true) {
      const round = await worker.tell(message)
      run.output = implementOutput(goal, worker.rounds, report)
      requireOk(round)

      report = await runChecks(run, roundFolder(round))
      const output = implementOutput(goal, worker.rounds, report)
      run.output = output
      const isLast =
        input.rounds === undefined ? round.rounds_left === 0 : round.round > input.rounds
      if (report.passed || isLast) run.evidence.push(evidence('rounds', `${round.round}`))
      if (report.passed) return implementSummary(output)
      if (isLast) throw stillFailing(report, round.round)
      message = fill(repair, { failures: failuresOf(report) })
    }
  },
})

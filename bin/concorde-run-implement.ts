import type { CheckRun } from '#schemas/check-report'
import { evidence } from '../lib/base/errors/refusal.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import {
  buildImplementOutput,
  buildRepairMessage,
  checksFailedBeforeTask,
  checksStillFail,
  selectChecksToRepair,
  summarizeImplement,
} from '../lib/method/operations/implement.ts'
import { describeChecks, runTaskChecks } from '../lib/method/steps/checks.ts'
import { roundFolder } from '../lib/method/steps/record-round.ts'
import { createWorker, requireOk } from '../lib/method/steps/worker.ts'
import claimSchema from '../schemas/implement-claim.json'
import checksAsGoalPrompt from '../share/prompts/method/checks-as-goal.md'
import brief from '../share/prompts/method/implement.md'

export default operation({
  name: 'implement',
  part: 'method',
  summary: "Have a worker change the Modules' code until the checks pass",
  workers: ['worker'],
  parameters: {
    goal: { type: 'string', value: 'TEXT', help: "What to achieve; by default the task's goal." },
    rounds: {
      type: 'number',
      value: 'N',
      whole: true,
      help: 'Resume the worker at most N times, after failed checks or writes outside its grant; by default limits.rounds. Correcting an invalid result does not count.',
    },
  },

  async steps(input, run, binding) {
    const goal = input.goal ?? binding.goal
    const worker = await createWorker(run, {
      grant: 'implement',
      schema: claimSchema,
      rounds: input.rounds,
    })
    let message = worker.buildBrief(brief, {
      goal,
      checks: `${await describeChecks(run)}\n\n${checksAsGoalPrompt}`,
    })

    let report: CheckRun | undefined
    while (true) {
      const round = await worker.send(message)
      // Set before `requireOk`, so that a failed run still lists what the worker changed.
      run.output = buildImplementOutput(goal, worker.rounds, report)
      requireOk(round)

      report = await runTaskChecks(run, roundFolder(round))
      const output = buildImplementOutput(goal, worker.rounds, report)
      run.output = output
      const toRepair = selectChecksToRepair(report, output)
      if (toRepair.length > 0 && worker.mayResume()) {
        message = buildRepairMessage(toRepair, round)
        continue
      }
      run.evidence.push(evidence('rounds', `${round.round}`))
      if (report.passed) return summarizeImplement(output)
      if (toRepair.length > 0) throw checksStillFail(report, round.round)
      throw checksFailedBeforeTask(report, round.round)
    }
  },
})

import type { CheckRun } from '#schemas/check-report'
import { evidence } from '../lib/base/errors/refusal.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import { CONVERSATION_PARAMETERS, Conversation } from '../lib/method/conversation/conversation.ts'
import { explainHowToGoOn } from '../lib/method/conversation/remedies.ts'
import {
  buildImplementOutput,
  buildRepairMessage,
  checksFailedBeforeTask,
  checksStillFail,
  selectChecksToRepair,
  summarizeImplement,
} from '../lib/method/operations/implement.ts'
import {
  buildImportsMessage,
  findForbiddenImports,
  stillImports,
} from '../lib/method/operations/implement-imports.ts'
import {
  buildProofMessage,
  listProblemsToRepair,
  stillNotProved,
} from '../lib/method/operations/implement-proof.ts'
import { describeProof } from '../lib/method/proof/text.ts'
import { describeChecks, proveTask } from '../lib/method/steps/checks.ts'
import { roundFolder } from '../lib/method/steps/record-round.ts'
import { requireOk } from '../lib/method/steps/round-outcome.ts'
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
      help: 'Resume the worker at most N times, after failed checks, a lost proof, a forbidden import or writes outside its grant; by default limits.rounds. Correcting an invalid result does not count.',
    },
    ...CONVERSATION_PARAMETERS,
  },
  chooseRemedy: explainHowToGoOn,

  async steps(input, run, binding) {
    const conversation = await Conversation.open(run, binding, input)
    const options = { grant: 'implement', schema: claimSchema, rounds: input.rounds } as const
    let { worker, message } = await conversation.start(options, brief, async () => ({
      checks: `${await describeChecks(run)}\n\n${checksAsGoalPrompt}`,
    }))

    let report: CheckRun | undefined
    while (true) {
      const round = await worker.send(message)
      // Set before `requireOk`, so that a failed run still lists what the worker changed.
      const applied = buildImplementOutput(conversation, worker.rounds, report)
      run.output = applied
      requireOk(round)

      const forbidden = await findForbiddenImports(run, binding, applied)
      if (forbidden.length > 0) {
        const refusal = stillImports(forbidden, round.round)
        worker.reject(refusal)
        if (!worker.mayResume()) throw refusal
        message = buildImportsMessage(forbidden)
        continue
      }

      const proof = await proveTask(run, roundFolder(round))
      report = proof.checks
      const output = buildImplementOutput(conversation, worker.rounds, report)
      run.output = output
      const toRepair = selectChecksToRepair(report, output)
      if (toRepair.length > 0 && worker.mayResume()) {
        message = buildRepairMessage(toRepair, round)
        continue
      }
      const problems = listProblemsToRepair(proof, output, run.modules, binding)
      if (problems.length > 0) worker.reject(stillNotProved(problems, round.round))
      if (problems.length > 0 && worker.mayResume()) {
        message = buildProofMessage(problems)
        continue
      }
      run.evidence.push(evidence('rounds', `${round.round}`))
      if (problems.length > 0) throw stillNotProved(problems, round.round)
      if (report.passed) return [summarizeImplement(output), ...describeProof(proof)].join('; ')
      if (toRepair.length > 0) throw checksStillFail(report, round.round)
      throw checksFailedBeforeTask(report, round.round)
    }
  },
})

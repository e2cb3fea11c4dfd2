import type { UnderstandOutput } from '#schemas/understand-output'
import { Refusal } from '../lib/base/errors/refusal.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import { toWorktreePath } from '../lib/harness/worker/result.ts'
import {
  createAssessmentValidators,
  summarizeAssessment,
} from '../lib/method/operations/understand.ts'
import { createWorker } from '../lib/method/steps/worker.ts'
import claimSchema from '../schemas/understand-claim.json'
import brief from '../share/prompts/method/understand.md'
import planning from '../share/prompts/method/understand-plan.md'

export default operation({
  name: 'understand',
  part: 'method',
  summary: 'Have a worker explain what the Specs promise for a goal, and what they lack',
  workers: ['worker'],
  parameters: {
    goal: { type: 'string', value: 'TEXT', help: "The goal or question; by default the task's." },
    plan: { type: 'switch', help: 'If the Specs are sufficient, also plan the work.' },
  },
  mayBeUnbound: true,

  async steps(input, run, binding) {
    const goal = input.goal ?? binding?.goal
    if (goal === undefined) {
      const detail = '--goal is required outside a task'
      throw new Refusal({
        code: 'invalid_input',
        detail,
        remedy: 'Add it: concorde run understand --goal TEXT --modules ID',
      })
    }
    const worker = await createWorker(run, { grant: 'understand', schema: claimSchema })
    const plan = input.plan ? planning : 'No plan is wanted: leave `plan` null.'
    const claim = await worker.requestOutput(
      worker.buildBrief(brief, { goal, plan }),
      await createAssessmentValidators(run, input.plan),
    )
    for (const gap of claim.gaps) gap.document = toWorktreePath(run.project.root, gap.document)
    for (const file of claim.plan?.new_files ?? []) {
      file.path = toWorktreePath(run.project.root, file.path)
    }
    run.output = { goal, ...claim } satisfies UnderstandOutput
    return summarizeAssessment(claim)
  },
})

import type { ProposedDocument } from '#schemas/specify-claim'
import type { WorkerRound } from '#schemas/worker-round'
import { operation } from '../lib/execution/runs/operation.ts'
import { bullets, fillTemplate } from '../lib/method/brief/markdown.ts'
import { PROTOCOL as protocol } from '../lib/method/brief/protocol.ts'
import {
  buildSpecifyOutput,
  createRequestedDocuments,
  listRequestedDocuments,
  summarizeSpecify,
} from '../lib/method/operations/specify.ts'
import { errorsText, specsStillInvalid, trackSpecErrors } from '../lib/method/steps/spec-errors.ts'
import { createWorker, requireOk } from '../lib/method/steps/worker.ts'
import claimSchema from '../schemas/specify-claim.json'
import brief from '../share/prompts/method/specify.md'
import provided from '../share/prompts/method/specify-provided.md'
import repair from '../share/prompts/method/validation-failed.md'

export default operation({
  name: 'specify',
  part: 'method',
  summary: "Have a worker change the Modules' own Specs, and keep them valid",
  workers: ['worker'],
  parameters: {
    intent: {
      type: 'string',
      value: 'TEXT',
      help: "What the Specs should say; by default the task's goal.",
    },
  },

  async steps(input, run, binding) {
    const intent = input.intent ?? binding.goal
    const revalidate = await trackSpecErrors(run)
    const earlier: WorkerRound[] = []
    let stubs: ProposedDocument[] = []
    let worker = await createWorker(run, { grant: 'specify', schema: claimSchema })
    let message = worker.buildBrief(brief, { intent, protocol, provided: '' })

    while (true) {
      const round = await worker.send(message)
      const state = await revalidate()
      const rounds = [...earlier, ...worker.rounds]
      const output = await buildSpecifyOutput(run, { intent, rounds, stubs, state })
      run.output = output

      const requested = stubs.length === 0 ? listRequestedDocuments(run, round) : []
      if (requested.length > 0) {
        await createRequestedDocuments(run, requested, round)
        stubs = requested
        earlier.push(...worker.rounds)
        worker = await createWorker(run, { grant: 'specify', schema: claimSchema })
        const documents = bullets(
          stubs.map(({ path, reason }) => `${path}: ${reason}`),
          '',
        )
        const handover = fillTemplate(provided, { documents, summary: output.summary })
        message = worker.buildBrief(brief, { intent, protocol, provided: handover })
        continue
      }
      requireOk(round)
      if (state.newErrors.length === 0) return summarizeSpecify(output)
      if (!worker.mayResume()) throw specsStillInvalid(state.newErrors, rounds.length)
      message = fillTemplate(repair, { errors: errorsText(state.newErrors) })
    }
  },
})

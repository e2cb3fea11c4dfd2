import type { ProposedDocument } from '#schemas/specify-claim'
import type { WorkerRound } from '#schemas/worker-round'
import { operation } from '../lib/execution/runs/operation.ts'
import { bullets, fillTemplate } from '../lib/method/brief/markdown.ts'
import { PROTOCOL as protocol } from '../lib/method/brief/protocol.ts'
import { CONVERSATION_PARAMETERS, Conversation } from '../lib/method/conversation/conversation.ts'
import { explainHowToGoOn } from '../lib/method/conversation/remedies.ts'
import {
  buildSpecifyOutput,
  createRequestedDocuments,
  listEarlierErrors,
  listRequestedDocuments,
  summarizeSpecify,
} from '../lib/method/operations/specify.ts'
import { requireOk } from '../lib/method/steps/round-outcome.ts'
import { errorsText, specsStillInvalid, trackSpecErrors } from '../lib/method/steps/spec-errors.ts'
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
    rounds: {
      type: 'number',
      value: 'N',
      whole: true,
      help: 'Resume the worker at most N times, after invalid Specs or writes outside its grant; by default limits.rounds.',
    },
    ...CONVERSATION_PARAMETERS,
  },
  chooseRemedy: explainHowToGoOn,

  async steps(input, run, binding) {
    const conversation = await Conversation.open(run, binding, { ...input, goal: input.intent })
    const revalidate = await trackSpecErrors(run, listEarlierErrors(conversation))
    const startWorker = (handover: string) => {
      const options = {
        grant: 'specify',
        schema: claimSchema,
        rounds: input.rounds,
        isFresh: handover !== '',
      } as const
      return conversation.start(options, brief, async () => ({ protocol, provided: handover }))
    }
    const earlier: WorkerRound[] = []
    let stubs: ProposedDocument[] = []
    let { worker, message } = await startWorker('')

    while (true) {
      const round = await worker.send(message)
      const state = await revalidate()
      const rounds = [...earlier, ...worker.rounds]
      const output = await buildSpecifyOutput(run, { conversation, rounds, stubs, state })
      run.output = output

      const requested = stubs.length === 0 ? listRequestedDocuments(run, round) : []
      if (requested.length > 0) {
        await createRequestedDocuments(run, requested, round)
        stubs = requested
        earlier.push(...worker.rounds)
        const documents = bullets(
          stubs.map(({ path, reason }) => `${path}: ${reason}`),
          '',
        )
        const next = await startWorker(
          fillTemplate(provided, { documents, summary: output.summary }),
        )
        worker = next.worker
        message = next.message
        continue
      }
      requireOk(round)
      if (state.newErrors.length === 0) return summarizeSpecify(output)
      const refusal = specsStillInvalid(state.newErrors, rounds.length)
      worker.reject(refusal)
      if (!worker.mayResume()) throw refusal
      message = fillTemplate(repair, { errors: errorsText(state.newErrors) })
    }
  },
})

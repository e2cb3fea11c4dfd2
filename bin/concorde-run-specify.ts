import type { ProposedDocument } from '#schemas/specify-claim'
import type { WorkerRound } from '#schemas/worker-round'
import { operation } from '../lib/execution/runs/operation.ts'
import { bullets, fill } from '../lib/method/prompt.ts'
import { PROTOCOL as protocol } from '../lib/method/protocol.ts'
import { errorsText, stillInvalid, watchSpecs } from '../lib/method/spec-changes.ts'
import { documentsWanted, provide, specifyOutput, specifySummary } from '../lib/method/specify.ts'
import { hire, requireOk } from '../lib/method/worker-steps.ts'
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
    intent: { type: 'string', value: 'TEXT', help: "What to state; by default the task's goal." },
  },

  async steps(input, run, binding) {
    const intent = input.intent ?? binding.goal
    const judge = await watchSpecs(run)
    const earlier: WorkerRound[] = []
    let stubs: ProposedDocument[] = []
    let worker = await hire(run, { grant: 'specify', schema: claimSchema })
    let message = worker.brief(brief, { intent, protocol, provided: '' })

    while (true) {
      const round = await worker.tell(message)
      const state = await judge()
      const rounds = [...earlier, ...worker.rounds]
      const output = await specifyOutput(run, { intent, rounds, stubs, state })
      run.output = output

      const wanted = stubs.length === 0 ? documentsWanted(run, round) : []
      if (wanted.length > 0) {
        await provide(run, wanted, round)
        stubs = wanted
        earlier.push(...worker.rounds)
        worker = await hire(run, { grant: 'specify', schema: claimSchema })
        const documents = bullets(
          stubs.map(({ path, reason }) => `${path}: ${reason}`),
          '',
        )
        const handover = fill(provided, { documents, summary: output.summary })
        message = worker.brief(brief, { intent, protocol, provided: handover })
        continue
      }
      requireOk(round)
      if (state.fresh.length === 0) return specifySummary(output)
      if (!worker.mayResume()) throw stillInvalid(state.fresh, rounds.length)
      message = fill(repair, { errors: errorsText(state.fresh) })
    }
  },
})

import { count } from '../lib/base/text/text.ts'
import { Blocked, operation } from '../lib/execution/runs/operation.ts'
import {
  descriptionOutput,
  descriptionScrutiny,
  errorsToMend,
  makeRoomForPromises,
} from '../lib/method/adoption/description.ts'
import { answeredIn, answersText } from '../lib/method/adoption/doubts.ts'
import { linkTests, unlinkDropped } from '../lib/method/adoption/test-links.ts'
import { fill } from '../lib/method/prompt.ts'
import { PROTOCOL as protocol } from '../lib/method/protocol.ts'
import { errorsText, stillInvalid, watchSpecs } from '../lib/method/spec-changes.ts'
import { hire } from '../lib/method/worker-steps.ts'
import { removeUnusedStubs } from '../lib/spec/edit/add-documents.ts'
import { ANSWERS_PARAMETER } from '../lib/workflow/answers.ts'
import claimSchema from '../schemas/code-to-spec-claim.json'
import brief from '../share/prompts/method/code-to-spec.md'
import repair from '../share/prompts/method/validation-failed.md'

export default operation({
  name: 'code_to_spec',
  part: 'method',
  summary:
    "Have a worker describe the Modules' code in their Specs, and mark the tests that it names",
  workers: ['worker'],
  parameters: { answers: ANSWERS_PARAMETER },

  async steps(input, run, { root }) {
    const answered = await answeredIn(run, input.answers)
    const scrutiny = await descriptionScrutiny(run, answered)
    const judge = await watchSpecs(run)
    const stubs = await makeRoomForPromises(run)

    const describe = async () => {
      const worker = await hire(run, { grant: 'code-to-spec', schema: claimSchema })
      let message = worker.brief(brief, { answers: answersText(answered), protocol })
      while (true) {
        const claim = await worker.ask(message, scrutiny)
        await unlinkDropped(run)
        const errors = errorsToMend(await judge(), worker)
        if (errors.length === 0 || !worker.mayResume()) return { worker, claim }
        message = fill(repair, { errors: errorsText(errors) })
      }
    }
    let removed: string[] = []
    const { worker, claim } = await describe().finally(async () => {
      // Specs that are too broken to edit keep their stubs. That is what the run reports.
      if (stubs.length > 0) removed = await removeUnusedStubs(root, stubs).catch(() => [])
    })

    const state = await judge()
    const isValid = state.fresh.length === 0
    const links = await linkTests(run, isValid ? claim : { ...claim, promises: [] })
    const output = descriptionOutput(run, { worker, claim, answered, stubs, removed, state, links })
    run.output = output
    if (!isValid) throw new Blocked(stillInvalid(state.fresh, worker.rounds.length).fields)
    const files = output.changed_documents.length + output.created_documents.length
    return `${count(files, 'Spec file')} written and ${count(links.linked_tests.length, 'test')} marked, with ${count(output.open_questions.length, 'open question')}`
  },
})

import { count } from '../lib/base/text/text.ts'
import { Blocked, operation } from '../lib/execution/runs/operation.ts'
import {
  addPromiseStubs,
  buildDescriptionOutput,
  createDescriptionValidators,
  selectErrorsToFix,
} from '../lib/method/adoption/description.ts'
import { answersText, loadAnswers } from '../lib/method/adoption/questions.ts'
import { linkTests, unlinkDroppedScenarios } from '../lib/method/adoption/test-links.ts'
import { fillTemplate } from '../lib/method/brief/markdown.ts'
import { PROTOCOL as protocol } from '../lib/method/brief/protocol.ts'
import { errorsText, specsStillInvalid, trackSpecErrors } from '../lib/method/steps/spec-errors.ts'
import { createWorker } from '../lib/method/steps/worker.ts'
import { removeUnusedStubs } from '../lib/spec/edit/add-documents.ts'
import { ANSWERS_PARAMETER } from '../lib/workflow/answers.ts'
import claimSchema from '../schemas/code-to-spec-claim.json'
import brief from '../share/prompts/method/code-to-spec.md'
import repair from '../share/prompts/method/validation-failed.md'

export default operation({
  name: 'code_to_spec',
  part: 'method',
  summary:
    "Have a worker describe the Modules' code in their Specs, and link tests to the scenarios",
  workers: ['worker'],
  parameters: { answers: ANSWERS_PARAMETER },

  async steps(input, run, { root }) {
    const answered = await loadAnswers(run, input.answers)
    const validators = await createDescriptionValidators(run, answered)
    const revalidate = await trackSpecErrors(run)
    const stubs = await addPromiseStubs(run)

    const describe = async () => {
      const worker = await createWorker(run, { grant: 'code-to-spec', schema: claimSchema })
      let message = worker.buildBrief(brief, { answers: answersText(answered), protocol })
      while (true) {
        const claim = await worker.requestOutput(message, validators)
        await unlinkDroppedScenarios(run)
        const errors = selectErrorsToFix(await revalidate(), worker)
        if (errors.length > 0) worker.reject(specsStillInvalid(errors, worker.rounds.length))
        if (errors.length === 0 || !worker.mayResume()) return { worker, claim }
        message = fillTemplate(repair, { errors: errorsText(errors) })
      }
    }
    let removed: string[] = []
    const { worker, claim } = await describe().finally(async () => {
      // If the Specs are too broken to edit, the stubs stay. The run then reports the Spec errors.
      if (stubs.length > 0) removed = await removeUnusedStubs(root, stubs).catch(() => [])
    })

    const state = await revalidate()
    const isValid = state.newErrors.length === 0
    const links = await linkTests(run, isValid ? claim : { ...claim, promises: [] })
    const output = buildDescriptionOutput(run, {
      worker,
      claim,
      answered,
      stubs,
      removed,
      state,
      links,
    })
    run.output = output
    if (!isValid) throw new Blocked(specsStillInvalid(state.newErrors, worker.rounds.length).fields)
    const files = output.changed_documents.length + output.created_documents.length
    return `${count(files, 'Spec file')} written and ${count(links.linked_tests.length, 'test')} marked, with ${count(output.open_questions.length, 'open question')}`
  },
})

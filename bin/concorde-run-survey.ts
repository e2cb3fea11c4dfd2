import type { SurveyOutput } from '#schemas/survey-output'
import { count, listed } from '../lib/base/text/text.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import {
  answeredIn,
  answersText,
  forWorkflow,
  settleDoubts,
} from '../lib/method/adoption/doubts.ts'
import {
  checkNotes,
  divisionIn,
  groundOf,
  requireUndivided,
  soleModule,
  surveyScrutiny,
} from '../lib/method/adoption/survey.ts'
import { grantFor } from '../lib/method/grant-step.ts'
import { hire } from '../lib/method/worker-steps.ts'
import { planDivision } from '../lib/spec/edit/divide.ts'
import { ANSWERS_PARAMETER } from '../lib/workflow/answers.ts'
import { workflowNotes } from '../lib/workflow/notes.ts'
import claimSchema from '../schemas/survey-claim.json'
import brief from '../share/prompts/method/survey.md'

const MOST_ENTRIES_TOLD = 300

export default operation({
  name: 'survey',
  part: 'method',
  summary: "Have a worker read a Module's code, and propose child Modules for it",
  workers: ['worker'],
  parameters: { answers: ANSWERS_PARAMETER },
  mayBeUnbound: true,

  async steps(input, run) {
    const { root } = run.project
    const module = soleModule(run)
    await requireUndivided(run, module)
    const answered = await answeredIn(run, input.answers)
    const ground = await groundOf(root, module)
    const undivided = await planDivision(root, module, { children: [], externals: [] })

    const grant = await grantFor(run, 'code-to-spec', { readOnly: true })
    const worker = await hire(run, { grant, schema: claimSchema })
    const told = {
      entries: listed(undivided.entries.before, MOST_ENTRIES_TOLD),
      files: count(ground.files.length, 'file'),
      answers: answersText(answered),
    }
    const claim = await worker.ask(worker.brief(brief, told), await surveyScrutiny(run, module))

    const { children, externals, entries } = await planDivision(
      root,
      module,
      divisionIn(root, claim),
    )
    const doubts = settleDoubts(claim, answered)
    run.output = {
      module,
      summary: claim.summary,
      children: children.map(({ id, title, purpose, entries, uses }) => ({
        id,
        title,
        purpose,
        entries,
        uses,
      })),
      externals,
      remaining_entries: entries.after,
      checks: claim.checks,
      ...doubts,
      source_digest: ground.digest,
      workflow: workflowNotes({ ...forWorkflow(doubts), notes: checkNotes(claim) }),
    } satisfies SurveyOutput
    return `The survey proposes ${count(children.length, 'child Module')} and ${count(claim.checks.length, 'check')}, with ${count(doubts.open_questions.length, 'open question')}`
  },
})

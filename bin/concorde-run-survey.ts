import type { SurveyOutput } from '#schemas/survey-output'
import { count, listed } from '../lib/base/text/text.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import {
  answersText,
  applyAnswers,
  loadAnswers,
  toWorkflowNotes,
} from '../lib/method/adoption/questions.ts'
import {
  createSurveyValidators,
  listModuleFiles,
  normalizeDivision,
  proposedCheckNotes,
  requireSingleModule,
  requireUndivided,
} from '../lib/method/adoption/survey.ts'
import { computeGrant } from '../lib/method/steps/grant.ts'
import { createWorker } from '../lib/method/steps/worker.ts'
import { planDivision } from '../lib/spec/edit/divide.ts'
import { ANSWERS_PARAMETER } from '../lib/workflow/answers.ts'
import { workflowNotes } from '../lib/workflow/notes.ts'
import claimSchema from '../schemas/survey-claim.json'
import brief from '../share/prompts/method/survey.md'

const MAX_ENTRIES_IN_BRIEF = 300

export default operation({
  name: 'survey',
  part: 'method',
  summary: "Have a worker read a Module's code, and propose child Modules for it",
  workers: ['worker'],
  parameters: { answers: ANSWERS_PARAMETER },
  mayBeUnbound: true,

  async steps(input, run) {
    const { root } = run.project
    const module = requireSingleModule(run)
    await requireUndivided(run, module)
    const answered = await loadAnswers(run, input.answers)
    const moduleFiles = await listModuleFiles(root, module)
    const undivided = await planDivision(root, module, { children: [], externals: [] })

    const grant = await computeGrant(run, 'code-to-spec', { readOnly: true })
    const worker = await createWorker(run, { grant, schema: claimSchema })
    const sections = {
      entries: listed(undivided.entries.before, MAX_ENTRIES_IN_BRIEF),
      files: count(moduleFiles.files.length, 'file'),
      answers: answersText(answered),
    }
    const claim = await worker.requestOutput(
      worker.buildBrief(brief, sections),
      await createSurveyValidators(run, module),
    )

    const { children, externals, entries } = await planDivision(
      root,
      module,
      normalizeDivision(root, claim),
    )
    const questions = applyAnswers(claim, answered)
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
      ...questions,
      source_digest: moduleFiles.digest,
      workflow: workflowNotes({ ...toWorkflowNotes(questions), notes: proposedCheckNotes(claim) }),
    } satisfies SurveyOutput
    return `The survey proposes ${count(children.length, 'child Module')} and ${count(claim.checks.length, 'check')}, with ${count(questions.open_questions.length, 'open question')}`
  },
})

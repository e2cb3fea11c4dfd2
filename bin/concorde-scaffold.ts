import type { ScaffoldOutput } from '#schemas/scaffold-output'
import surveyShape from '#schemas/survey-output'
import { asRefusal, passedOn, Refusal } from '../lib/base/errors/refusal.ts'
import { sortedByBytes } from '../lib/base/files/paths.ts'
import { count } from '../lib/base/text/text.ts'
import { Blocked, executionCommand } from '../lib/execution/runs/operation.ts'
import { findStubsBelow } from '../lib/method/adoption/stubs.ts'
import { listModuleFiles } from '../lib/method/adoption/survey.ts'
import { planDivision } from '../lib/spec/edit/divide.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'
import { workflowNotes } from '../lib/workflow/notes.ts'

export default executionCommand({
  name: 'scaffold',
  part: 'method',
  summary: 'Create stubs for the child Modules that a survey proposed',
  parameters: {},

  async steps(_, run, { root }) {
    const [input, another] = run.inputs
    const survey = input?.output
    if (input?.name !== 'survey' || another || !surveyShape(survey)) {
      const detail = 'scaffold needs exactly one survey run as its input'
      throw new Refusal({
        code: 'invalid_request',
        detail,
        remedy: 'Name the survey: concorde scaffold --input RUN',
      })
    }
    const { module: parent, children, externals } = survey
    if ((await listModuleFiles(root, parent)).digest !== survey.source_digest) {
      throw new Blocked({
        code: 'stale_proposal',
        reason: 'decision',
        detail: `the files of ${parent} have changed since the survey ${input.run_id}`,
        remedy: `Nothing was written. Unless this survey was already scaffolded, repeat it: concorde run survey --modules ${parent}`,
      })
    }
    const { edits, created, entries } = await planDivision(root, parent, survey).catch((error) => {
      throw passedOn(
        asRefusal(error),
        `the survey cannot be turned into Specs: ${asRefusal(error).locatedDetail}`,
        'scaffold_invalid',
      )
    })
    const earlier_stubs = findStubsBelow(await openSpecs(root), parent)
    edits.write()

    const created_modules = children.map(({ id, uses }) => ({
      id,
      uses: uses.map(({ target }) => target),
    }))
    run.output = {
      parent,
      survey_run: input.run_id,
      created,
      externals,
      parent_entries_before: entries.before,
      parent_entries_after: entries.after,
      files_written: sortedByBytes(edits.contents.keys()),
      workflow: workflowNotes({ data: { created_modules, earlier_stubs } }),
    } satisfies ScaffoldOutput
    return `${parent} has ${count(created.length, 'new child Module')}`
  },
})

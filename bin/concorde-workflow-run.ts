import { Refusal } from '../lib/base/errors/refusal.ts'
import { callCommand } from '../lib/cli/call.ts'
import { command } from '../lib/cli/command.ts'
import { FORMAT_PARAMETER } from '../lib/cli/text/layout.ts'
import { LAST_STEP, runBrownfield } from '../lib/method/adoption/brownfield.ts'
import {
  ANSWERS_PARAMETER,
  collectAnswersByStep,
  readAnswers,
  saveAnswers,
} from '../lib/workflow/answers.ts'
import { MODE_PARAMETER, reportReply } from '../lib/workflow/command.ts'
import { createReport } from '../lib/workflow/report.ts'
import { createStepRunner, type ScriptOptions } from '../lib/workflow/script.ts'
import { readStepStatus } from '../lib/workflow/step-status.ts'
import { WorkflowStore } from '../lib/workflow/store.ts'

export default command({
  name: 'workflow run',
  part: 'method',
  summary: 'Run or resume a workflow. brownfield describes existing code in Specs',
  parameters: {
    workflow: {
      type: 'string',
      position: 'argument',
      required: true,
      choices: ['brownfield'],
      help: 'The workflow.',
    },
    module: { type: 'string', value: 'ID', required: true, help: 'The Module that owns the code.' },
    mode: { ...MODE_PARAMETER, required: true },
    answers: ANSWERS_PARAMETER,
    retry: { type: 'ids', value: 'KEY', help: 'Run these steps again if they did not end ok.' },
    restart: {
      type: 'pairs',
      value: 'KEY LABEL',
      help: 'Run a step again, once for each new label.',
    },
    format: FORMAT_PARAMETER,
  },
  result: 'workflow-report',

  async run({ module, format, ...input }, { project, signal }) {
    const { workflow, mode } = input
    const store = new WorkflowStore(project)
    const answers = collectAnswersByStep(store, await readAnswers(input.answers))
    const options = { ...input, answers }
    if (!store.read(workflow)?.steps.length) {
      await callCommand(project, 'modules', { modules: [module] })
    }
    requireSameSurvey(store, module, options)
    const step = createStepRunner(store, options, signal)
    await saveAnswers(store, answers)
    await runBrownfield(step, module, mode === 'interactive')
    return reportReply(await createReport(store, { workflow, mode, last: LAST_STEP }), format)
  },
})

/**
 * A new survey would replace every later step, but could not undo the Modules that those created.
 */
function requireSameSurvey(
  store: WorkflowStore,
  module: string,
  { answers, restart }: ScriptOptions,
) {
  const live = store.read()?.steps.filter(({ superseded }) => !superseded) ?? []
  const [survey, scaffold] = live
  if (!survey) return
  const label = new Map(restart).get('survey') ?? survey.restart
  const hasNewAnswers = JSON.stringify(answers.get('survey')) !== JSON.stringify(survey.answers)
  const isScaffolded = scaffold && readStepStatus(store, scaffold).result?.status === 'ok'
  const isRedone = isScaffolded && (hasNewAnswers || label !== survey.restart)
  if (survey.argv.includes(module) && !isRedone) return
  throw new Refusal({
    code: 'fresh_workspace_required',
    reason: 'decision',
    detail: isRedone
      ? 'the survey cannot be changed, because its Modules have already been created'
      : `this task has already surveyed a Module other than ${module}`,
    remedy: 'Edit the Specs by hand, or start again in a new task with: concorde task open',
  })
}

import requestShape from '#schemas/workflow-request'
import { Refusal } from '../lib/base/errors/refusal.ts'
import { parseShaped } from '../lib/base/json/shape.ts'
import { command } from '../lib/cli/command.ts'
import { errorMessages, refusalReply, USAGE_STATUS } from '../lib/cli/errors.ts'
import { ANSWERS_PARAMETER, readAnswers } from '../lib/workflow/answers.ts'
import { MODE_PARAMETER } from '../lib/workflow/command.ts'
import { runStep } from '../lib/workflow/step.ts'
import { WorkflowStore } from '../lib/workflow/store.ts'

const EXIT_STATUS = { finished: 0, lost: 1, refused: 1, running: 3 }
const LONGEST_TIMER = 2 ** 31 - 1

export default command({
  name: 'workflow step',
  part: 'workflow',
  summary: 'Make one run a step of a workflow, which starts once however often it is asked for',
  parameters: {
    workflow: { type: 'string', value: 'NAME', help: "The workflow's name." },
    mode: MODE_PARAMETER,
    key: { type: 'string', help: "The step's name in the workflow." },
    answers: ANSWERS_PARAMETER,
    retry: { type: 'switch', help: 'Run it again if it did not end ok.' },
    restart: { type: 'string', value: 'LABEL', help: 'Run it again, once for each new label.' },
    independent: {
      type: 'switch',
      help: 'When it runs again, keep the later steps whose keys are the same up to the colon.',
    },
    json: { type: 'string', value: 'REQUEST', help: 'All of the above and argv, as one object.' },
    wait: { type: 'number', value: 'SECONDS', help: 'Wait only so long for it to end.' },
    argv: { type: 'list', position: 'command', value: 'WORD', help: 'The words after concorde.' },
  },
  result: 'workflow-step',

  async run({ json, wait, ...flags }, { project }) {
    const { workflow, mode, key, argv, retry, restart, independent } = flags
    const answers = await readAnswers(flags.answers)
    const text =
      json ?? JSON.stringify({ workflow, mode, key, argv, answers, retry, restart, independent })
    const request = parseShaped(Buffer.from(text), 'the request', requestShape, 'invalid_request')
    const stop =
      wait === undefined
        ? new AbortController().signal
        : AbortSignal.timeout(Math.min(Math.ceil(wait * 1000), LONGEST_TIMER))
    const output = await runStep(new WorkflowStore(project), request.value, stop)
    return { output, ...errorMessages([output.error]), exitCode: EXIT_STATUS[output.state] }
  },

  refuse({ fields }) {
    const code = fields.code === 'invalid_command' ? 'invalid_request' : fields.code
    const exitCode = code === 'invalid_request' ? USAGE_STATUS : 1
    return refusalReply(new Refusal({ ...fields, code }), 'concorde workflow step', exitCode)
  },
})

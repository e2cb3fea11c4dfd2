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
  summary: 'Run one step of a workflow. Repeating the command does not start the step again',
  parameters: {
    workflow: { type: 'string', value: 'NAME', help: "The workflow's name." },
    mode: MODE_PARAMETER,
    key: { type: 'string', help: "The step's name in the workflow." },
    answers: ANSWERS_PARAMETER,
    retry: { type: 'switch', help: 'Run the step again if it did not end ok.' },
    restart: {
      type: 'string',
      value: 'LABEL',
      help: 'Run the step again, once for each new label.',
    },
    independent: {
      type: 'switch',
      help: 'When the step runs again, keep later steps whose keys have the same prefix before the colon.',
    },
    json: {
      type: 'string',
      value: 'REQUEST',
      help: 'The flags above and argv, as one JSON object.',
    },
    wait: {
      type: 'number',
      value: 'SECONDS',
      help: 'Seconds to wait for the step to end; no limit by default.',
    },
    argv: {
      type: 'list',
      position: 'command',
      value: 'WORD',
      help: 'The command to run, without the word concorde.',
    },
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

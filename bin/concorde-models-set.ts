import { WORKERS_FILE } from '../lib/base/project/file-names.ts'
import { command } from '../lib/cli/command.ts'
import { commitHint } from '../lib/cli/text/commit-hint.ts'
import { BACKEND_NAMES } from '../lib/harness/backends/backends.ts'
import { ALL_LEVELS } from '../lib/harness/backends/common/backend.ts'
import { setModel } from '../lib/harness/models/set.ts'
import { OPERATIONS } from '../lib/harness/models/settings.ts'

export default command({
  name: 'models set',
  part: 'harness',
  summary: "Choose the workers' model, in workers.json and in this machine's model map",
  parameters: {
    backend: {
      type: 'string',
      value: 'NAME',
      required: true,
      choices: BACKEND_NAMES,
      help: 'The agent that runs the workers.',
    },
    model: {
      type: 'string',
      value: 'NAME',
      required: true,
      help: "The project's own name for the model.",
    },
    id: {
      type: 'string',
      value: 'LOCAL_ID',
      help: "The agent's id for the model; not needed if the model map has it. For acp, give the command line that starts the agent. For the command backend, give a command line with absolute paths. It reads the brief on stdin and prints JSON that matches the schema in $CONCORDE_RESULT_SCHEMA. For implement it may print any text.",
    },
    reasoning: {
      type: 'string',
      value: 'LEVEL',
      choices: ALL_LEVELS,
      help: 'The reasoning level.',
    },
    operation: {
      type: 'string',
      value: 'NAME',
      choices: [...OPERATIONS.keys()],
      help: 'Set the model only for this Operation.',
    },
    worker: {
      type: 'string',
      value: 'ID',
      completes: 'nothing',
      help: 'With --operation: set the model only for this worker.',
    },
  },
  result: 'models-set',

  async run(input, { project: { root } }) {
    const { output, warning } = setModel(root, input)
    const isToCommit = output.written.includes(WORKERS_FILE)
    const subject = 'Choose the model for workers'
    const hint = isToCommit ? commitHint(root, [WORKERS_FILE], subject) : undefined
    return { output, message: [warning, hint].filter(Boolean).join('\n') || undefined }
  },
})

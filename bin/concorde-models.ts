import { usageError } from '../lib/base/errors/refusal.ts'
import { command } from '../lib/cli/command.ts'
import { assignments, assignmentsText } from '../lib/harness/models/assignments.ts'
import { LISTING_BACKENDS, offersOf, offersText } from '../lib/harness/models/offers.ts'

export default command({
  name: 'models',
  part: 'harness',
  summary: 'Show which model each worker runs on, or which this machine offers',
  parameters: {
    available: { type: 'switch', help: 'List the models that an agent offers on this machine.' },
    backend: {
      type: 'string',
      value: 'NAME',
      choices: LISTING_BACKENDS,
      help: 'With --available: the agent to ask.',
    },
    format: { type: 'string', choices: ['json', 'text'], help: 'How to print; json by default.' },
  },
  result: 'models-reply',
  resultWith: { available: 'Offers' },

  async run({ available, backend, format }, context) {
    if (available !== (backend !== undefined)) {
      const flags = LISTING_BACKENDS.map((name) => `--backend ${name}`)
      const remedy = `Write: concorde models --available ${flags.join(', or ')}.`
      throw usageError('--available and --backend go together', remedy)
    }
    if (backend) {
      const output = offersOf(backend)
      return { output, text: format === 'text' ? offersText(output) : undefined }
    }
    const output = assignments(context.project.root)
    return { output, text: format === 'text' ? assignmentsText(output) : undefined }
  },
})

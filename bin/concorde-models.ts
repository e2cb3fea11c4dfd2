import { usageError } from '../lib/base/errors/refusal.ts'
import { command } from '../lib/cli/command.ts'
import { assignmentsText, listAssignments } from '../lib/harness/models/assignments.ts'
import {
  availableModelsText,
  LISTING_BACKENDS,
  listAvailableModels,
} from '../lib/harness/models/available.ts'

export default command({
  name: 'models',
  part: 'harness',
  summary: "Show each worker's model, or the models available on this machine",
  parameters: {
    available: { type: 'switch', help: 'List the models that an agent offers on this machine.' },
    backend: {
      type: 'string',
      value: 'NAME',
      choices: LISTING_BACKENDS,
      help: 'With --available: the agent to ask.',
    },
    format: {
      type: 'string',
      choices: ['json', 'text'],
      help: 'The output format; json by default.',
    },
  },
  result: 'models-reply',
  resultWith: { available: 'Offers' },

  async run({ available, backend, format }, context) {
    if (available !== (backend !== undefined)) {
      const flags = LISTING_BACKENDS.map((name) => `--backend ${name}`)
      const remedy = `Run: concorde models --available ${flags.join(', or ')}.`
      throw usageError('--available and --backend must be given together', remedy)
    }
    if (backend) {
      const output = await listAvailableModels(backend)
      return { output, text: format === 'text' ? availableModelsText(output) : undefined }
    }
    const output = listAssignments(context.project.root)
    return { output, text: format === 'text' ? assignmentsText(output) : undefined }
  },
})

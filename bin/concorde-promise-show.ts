import { TERMINAL_FORMAT_PARAMETER, wantsText } from '../lib/cli/text/layout.ts'
import { specCommand } from '../lib/spec/command.ts'
import { formatShownPromises } from '../lib/spec/promises/promises-text.ts'
import { showPromises } from '../lib/spec/promises/show-promises.ts'

export default specCommand({
  name: 'promise show',
  summary: 'Print a promise, or those that concern a file, with tests and last results',
  parameters: {
    subject: {
      type: 'string',
      position: 'argument',
      value: 'ID|PATH',
      completes: 'files',
      required: true,
      help: 'The id of a promise or a Module, or the path of a test, a Spec document or a source file.',
    },
    format: TERMINAL_FORMAT_PARAMETER,
  },
  result: 'promises-shown',

  async run({ subject, format }, { project, folder }) {
    const result = await showPromises(project, folder, subject)
    const text = wantsText(format) ? formatShownPromises(result, project.root) : undefined
    return { target: result.subject, result, text }
  },
})

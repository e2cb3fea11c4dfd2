import { issuesCommand } from '../lib/issues/command.ts'
import { DISPOSITION_PARAMETERS, dispose } from '../lib/issues/disposition.ts'

export default issuesCommand({
  name: 'issues reopen',
  summary: 'Open a closed Issue again',
  parameters: DISPOSITION_PARAMETERS,
  result: 'issue-disposed',

  run: async (input, context) => ({
    output: await dispose(context, { ...input, reason: 'reopened' }),
  }),
})

import { closeOrReopenIssue, DISPOSITION_PARAMETERS } from '../lib/issues/close-or-reopen.ts'
import { issuesCommand } from '../lib/issues/command.ts'

export default issuesCommand({
  name: 'issues reopen',
  summary: 'Open a closed Issue again',
  parameters: DISPOSITION_PARAMETERS,
  result: 'issue-disposed',

  run: async (input, context) => ({
    output: await closeOrReopenIssue(context, { ...input, reason: 'reopened' }),
  }),
})

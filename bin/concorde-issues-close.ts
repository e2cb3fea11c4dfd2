import { usageError } from '../lib/base/errors/refusal.ts'
import { closeOrReopenIssue, DISPOSITION_PARAMETERS } from '../lib/issues/close-or-reopen.ts'
import { issuesCommand } from '../lib/issues/command.ts'

export default issuesCommand({
  name: 'issues close',
  summary: 'Close an Issue as resolved, as a duplicate or as not actionable',
  parameters: {
    reason: {
      type: 'string',
      required: true,
      choices: ['resolved', 'duplicate', 'not-actionable'],
      help: 'Why the Issue is closed.',
    },
    'duplicate-of': {
      type: 'string',
      value: 'ID',
      completes: 'issues',
      help: 'The Issue that a duplicate repeats.',
    },
    ...DISPOSITION_PARAMETERS,
  },
  result: 'issue-disposed',

  async run(input, context) {
    const { issue, reason, 'duplicate-of': original } = input
    if ((reason === 'duplicate') !== (original !== undefined)) {
      throw usageError(
        '--reason duplicate and --duplicate-of must be used together',
        'Give both, as in --reason duplicate --duplicate-of ID, or neither.',
      )
    }
    if (original === issue) {
      throw usageError(
        'an Issue cannot be a duplicate of itself',
        'Give --duplicate-of the id of the Issue that it repeats.',
      )
    }
    return { output: await closeOrReopenIssue(context, input) }
  },
})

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
      help: 'How it ends.',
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
        'a duplicate, and nothing else, names the other Issue that it repeats',
        'Give --reason duplicate and --duplicate-of ID together.',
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

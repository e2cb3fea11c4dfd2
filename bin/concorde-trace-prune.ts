import { usageError } from '../lib/base/errors/refusal.ts'
import { discardKeptWork } from '../lib/kernel/kept/discard.ts'
import { traceCommand } from '../lib/kernel/traces/command.ts'
import { prune } from '../lib/kernel/traces/prune.ts'

export default traceCommand({
  name: 'trace prune',
  summary: 'Remove the traces and transcripts that have expired',
  parameters: {
    discard: {
      type: 'ids',
      value: 'ID',
      completes: 'kept-work',
      help: 'Instead, delete this kept work for good. `status` shows the ids.',
    },
    'discard-all': { type: 'switch', help: 'Instead, delete all kept work for good.' },
    'dry-run': { type: 'switch', help: 'Only list what would be removed.' },
  },
  result: 'trace-pruned',

  async run(input, { project }) {
    const { discard, 'discard-all': discardsAll, 'dry-run': dryRun } = input
    if (discardsAll && discard.length > 0) {
      throw usageError('--discard and --discard-all exclude each other', 'Give one of them.')
    }
    const output = await (discardsAll || discard.length > 0
      ? discardKeptWork(project, discardsAll ? 'all' : discard, dryRun)
      : prune(project, dryRun))
    const faults = output.failed.map(({ error }) => error)
    return { output, message: faults.join('\n'), exitCode: faults.length > 0 ? 1 : 0 }
  },
})

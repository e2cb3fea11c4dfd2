import { traceCommand } from '../lib/kernel/traces/command.ts'
import { prune } from '../lib/kernel/traces/prune.ts'

export default traceCommand({
  name: 'trace prune',
  summary: 'Remove the traces and transcripts that have expired',
  parameters: { 'dry-run': { type: 'switch', help: 'Only name them.' } },
  result: 'trace-pruned',

  async run(input, { project }) {
    const output = prune(project, input['dry-run'])
    const faults = output.failed.map(({ error }) => error)
    return { output, message: faults.join('\n'), exitCode: faults.length > 0 ? 1 : 0 }
  },
})

import { TERMINAL_FORMAT_PARAMETER, wantsText, warningsText } from '../lib/cli/text/layout.ts'
import { requirePullRequests } from '../lib/coordination/publishing/destination.ts'
import { syncTasks } from '../lib/coordination/syncing/sync.ts'
import { syncedText } from '../lib/coordination/syncing/text.ts'
import { taskCommand } from '../lib/coordination/tasks/command.ts'
import { requirePrimary, WAIT_PARAMETER } from '../lib/kernel/primary/lock.ts'

export default taskCommand({
  name: 'task sync',
  summary: 'Close the tasks whose pull requests have landed, and bring the others up to date',
  parameters: {
    tasks: {
      type: 'ids',
      position: 'argument',
      value: 'TASK',
      help: 'The tasks to sync; by default all that have not ended.',
    },
    'dry-run': {
      type: 'switch',
      help: 'Fetch and report, but change no task and no local branch.',
    },
    wait: WAIT_PARAMETER,
    format: TERMINAL_FORMAT_PARAMETER,
  },
  result: 'task-synced',

  async run({ tasks, 'dry-run': isDryRun, wait, format }, context) {
    requirePullRequests(context.project.root)
    requirePrimary(context.project)
    const output = await syncTasks(context, { tasks, isDryRun, wait })
    return {
      output,
      text: wantsText(format) ? syncedText(output) : undefined,
      message: warningsText(output.warnings),
      exitCode: output.tasks.some(({ outcome }) => outcome === 'failed') ? 1 : 0,
    }
  },
})

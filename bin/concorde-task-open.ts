import { ALLOW_PARAMETER, allowedPaths } from '../lib/cli/allow.ts'
import { warningsText } from '../lib/cli/text/layout.ts'
import { openTask } from '../lib/coordination/opening/open.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { requirePrimary, WAIT_PARAMETER } from '../lib/kernel/primary/lock.ts'

export default taskCommand({
  name: 'task open',
  summary: 'Open a task, with its own branch, worktree, record and decision log',
  parameters: {
    task: { ...TASK_PARAMETER, completes: 'nothing' },
    goal: { type: 'string', value: 'TEXT', required: true, help: 'What the task is to achieve.' },
    modules: { type: 'ids', value: 'ID', required: true, help: 'The Modules that it works on.' },
    allow: ALLOW_PARAMETER,
    base: {
      type: 'string',
      value: 'REV',
      help: 'The commit to start from; by default HEAD, or with pull requests the remote branch.',
    },
    path: {
      type: 'string',
      value: 'DIR',
      help: 'Where to put the worktree; .claude/worktrees/TASK by default.',
    },
    resolves: {
      type: 'ids',
      value: 'ISSUE',
      help: 'Open Issues for it to fix. Its workers get them, and its merge closes them.',
    },
    wait: WAIT_PARAMETER,
  },
  result: 'task-opened',

  async run(request, context) {
    requirePrimary(context.project)
    const output = await openTask(context, { ...request, allow: allowedPaths(request.allow) })
    return { output, message: warningsText(output.warnings) }
  },
})

import { deliverTask } from '../lib/coordination/delivering/deliver.ts'
import { parseCheckCommand } from '../lib/coordination/merge/check-list.ts'
import { taskCommand } from '../lib/coordination/tasks/command.ts'
import { MESSAGE_PARAMETER } from '../lib/kernel/delivery/deliver.ts'

export default taskCommand({
  name: 'task deliver',
  summary: "Check a task's worktree and commit it as delivered, where there is no part method",
  parameters: {
    task: {
      type: 'string',
      position: 'argument',
      help: "The task's name; this worktree's by default.",
    },
    check: { type: 'list', value: 'COMMAND', help: 'A command that the worktree must pass.' },
    message: MESSAGE_PARAMETER,
    wait: {
      type: 'number',
      value: 'SECONDS',
      help: "Wait so long for the workspace's lock; 300 by default.",
    },
  },
  result: 'task-delivered',

  async run({ check, ...request }, context) {
    const checks = check.map(parseCheckCommand)
    return { output: await deliverTask(context, { ...request, checks }) }
  },
})

import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { waitFor } from '../lib/coordination/waits/wait.ts'

export default taskCommand({
  name: 'task wait',
  summary: 'Sleep until a task, a run, a merge or a lock has come to something',
  parameters: {
    task: { ...TASK_PARAMETER, required: false },
    until: {
      type: 'ids',
      value: 'STATE',
      choices: ['delivered', 'closed', 'failed'],
      help: 'Until the task is in one of these states.',
    },
    rebound: {
      type: 'string',
      value: 'NAME',
      help: 'Until the task names another session than this.',
    },
    merge: { type: 'switch', help: "Until the task's merge has ended." },
    lock: {
      type: 'string',
      choices: ['merge', 'workspace'],
      help: "Until the merge lock, or the task's workspace, is free.",
    },
    run: { type: 'string', value: 'RUN_ID', help: 'Until this run has ended.' },
    timeout: { type: 'number', value: 'SECONDS', help: 'Give up after so long; never by default.' },
  },
  result: 'task-waited',

  run: async (request, { project, signal }) => ({
    output: await waitFor(project, request, signal),
  }),
})

import { registerWait } from '../lib/coordination/mcp/waits.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { waitFor } from '../lib/coordination/waits/wait.ts'

export default taskCommand({
  name: 'task wait',
  summary: 'Wait for a task to change, a run or a merge to end, or a lock to be free',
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
      help: 'Until the task reports to a session other than this one.',
    },
    merge: { type: 'switch', help: "Until the task's merge has ended." },
    lock: {
      type: 'string',
      choices: ['merge', 'workspace'],
      help: "Until the merge lock, or the task's workspace lock, is free.",
    },
    run: { type: 'string', value: 'RUN_ID', help: 'Until this run has ended.' },
    timeout: {
      type: 'number',
      value: 'SECONDS',
      help: 'Seconds to wait before giving up; no limit by default.',
    },
  },
  result: 'task-waited',

  run: async (request, { project, signal }) => ({
    output: await waitFor(project, request, signal),
  }),

  runAsTool: async (request, { project }, client) => ({
    output: await registerWait(project, request, client),
  }),
})

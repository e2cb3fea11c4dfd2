import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { showTask } from '../lib/coordination/tasks/show.ts'

export default taskCommand({
  name: 'task show',
  summary: "Print a task's record, its runs and who is at work in it",
  parameters: { task: TASK_PARAMETER },
  result: 'task-shown',

  run: async ({ task }, { project }) => ({ output: await showTask(project, task) }),
})

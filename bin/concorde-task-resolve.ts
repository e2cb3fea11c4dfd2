import { changeTask, requireNoMerge } from '../lib/coordination/tasks/change.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { saveTask } from '../lib/coordination/tasks/record.ts'
import { requireOpenIssues } from '../lib/coordination/tasks/require-open-issues.ts'
import { readCurrentRecord } from '../lib/coordination/tasks/state.ts'

export default taskCommand({
  name: 'task resolve',
  summary: "Add Issues for a task's merge to close",
  parameters: {
    task: TASK_PARAMETER,
    issues: {
      type: 'ids',
      position: 'argument',
      value: 'ISSUE',
      required: true,
      help: 'The ids of open Issues.',
    },
  },
  result: 'task',

  async run({ task: name, issues }, { project }) {
    await requireOpenIssues(project, issues)
    const task = await changeTask(project, name, 'resolve', (task) => {
      requireNoMerge(project, name)
      saveTask(task, { resolves: [...new Set([...task.record.resolves, ...issues])] })
      return task
    })
    return { output: await readCurrentRecord(project, task) }
  },
})

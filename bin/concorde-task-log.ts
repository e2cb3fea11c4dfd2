import { changeTask, requireNoMerge } from '../lib/coordination/tasks/change.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { appendToLog, quoted } from '../lib/coordination/tasks/decision-log.ts'

export default taskCommand({
  name: 'task log',
  summary: "Add a note to a task's decision log",
  parameters: {
    task: TASK_PARAMETER,
    text: { type: 'string', value: 'TEXT', required: true, help: 'What was decided, and why.' },
  },
  result: 'task-logged',

  run: ({ task: name, text }, { project }) =>
    changeTask(project, name, 'log', (task, at) => {
      requireNoMerge(project, name)
      appendToLog(task, 'Note', at, quoted(text))
      return { output: { at, decision_log: task.decisionLog } }
    }),
})

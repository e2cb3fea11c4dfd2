import { changeTask } from '../lib/coordination/tasks/change.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { addReport } from '../lib/coordination/tasks/reports.ts'

export default taskCommand({
  name: 'task report',
  summary: "Record a task session's report, and name the session to send it to",
  parameters: {
    task: TASK_PARAMETER,
    text: { type: 'string', value: 'TEXT', required: true, help: 'The report.' },
    escalation: {
      type: 'ids',
      value: 'N',
      help: "The numbers of the task's escalations to attach.",
    },
  },
  result: 'task-reported',

  run: ({ task: name, text, escalation }, { project }) =>
    changeTask(project, name, 'report', (task, at) => {
      const report = addReport(task, at, text, escalation)
      return { output: { report, main: report.main, decision_log: task.decisionLog } }
    }),
})

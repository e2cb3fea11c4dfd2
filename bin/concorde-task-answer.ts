import { changeTask } from '../lib/coordination/tasks/change.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { answerReports } from '../lib/coordination/tasks/reports.ts'
import { requirePrimary } from '../lib/kernel/primary/lock.ts'

export default taskCommand({
  name: 'task answer',
  summary: "Record the main agent's answer to reports of a task",
  parameters: {
    task: TASK_PARAMETER,
    report: {
      type: 'ids',
      value: 'N',
      required: true,
      help: 'The numbers of the reports to answer.',
    },
    text: { type: 'string', value: 'TEXT', required: true, help: 'The answer.' },
  },
  result: 'task-answered',

  run({ task: name, report, text }, { project }) {
    requirePrimary(project)
    return changeTask(project, name, 'answer', (task, at) => ({
      output: { answered: answerReports(task, at, text, report), decision_log: task.decisionLog },
    }))
  },
})

import { FORMAT_PARAMETER, warningsText } from '../lib/cli/text/layout.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { showTask } from '../lib/coordination/tasks/show.ts'
import { shownText } from '../lib/coordination/tasks/text.ts'

export default taskCommand({
  name: 'task show',
  summary: "Print a task's record, runs, deliveries, sessions and escalations",
  parameters: { task: TASK_PARAMETER, format: FORMAT_PARAMETER },
  result: 'task-shown',

  async run({ task, format }, { project }) {
    const warnings: string[] = []
    const output = await showTask(project, task, ({ locatedDetail, fields }) =>
      warnings.push(`a record is left out: ${locatedDetail}. ${fields.remedy}`),
    )
    const text = format === 'text' ? shownText(output) : undefined
    return { output, text, message: warningsText(warnings) }
  },
})

import { FORMAT_PARAMETER, warningsText } from '../lib/cli/text/layout.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { diffTask } from '../lib/coordination/tasks/diff.ts'
import { diffText } from '../lib/coordination/tasks/text.ts'

export default taskCommand({
  name: 'task diff',
  summary: "Show a task's change by Module",
  parameters: { task: TASK_PARAMETER, format: FORMAT_PARAMETER },
  result: 'task-diff',

  async run({ task, format }, { project }) {
    const output = await diffTask(project, task)
    const text = format === 'text' ? diffText(output) : undefined
    return { output, text, message: warningsText(output.warnings) }
  },
})

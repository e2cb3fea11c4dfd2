import { command } from '../lib/cli/command.ts'
import { FORMAT_PARAMETER } from '../lib/cli/text/layout.ts'
import { MODE_PARAMETER, reportReply } from '../lib/workflow/command.ts'
import { createReport } from '../lib/workflow/report.ts'
import { WorkflowStore } from '../lib/workflow/store.ts'

export default command({
  name: 'workflow report',
  part: 'workflow',
  summary: "Summarize the task's workflow: its steps, decisions, open questions and problems",
  parameters: {
    workflow: {
      type: 'string',
      value: 'NAME',
      help: 'Refuse if a different workflow has run in this task.',
    },
    mode: MODE_PARAMETER,
    last: {
      type: 'string',
      value: 'KEY',
      help: 'The final step. Until it has run, the workflow is incomplete.',
    },
    lost: {
      type: 'list',
      value: 'KEY',
      help: 'A step whose result the script never received.',
    },
    format: FORMAT_PARAMETER,
  },
  result: 'workflow-report',

  run: async ({ format, ...request }, { project }) =>
    reportReply(await createReport(new WorkflowStore(project), request), format),
})

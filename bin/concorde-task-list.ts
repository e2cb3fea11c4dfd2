import { FORMAT_PARAMETER, warningsText } from '../lib/cli/text/layout.ts'
import { taskCommand } from '../lib/coordination/tasks/command.ts'
import { listTasks } from '../lib/coordination/tasks/list.ts'
import { listText } from '../lib/coordination/tasks/text.ts'

export default taskCommand({
  name: 'task list',
  summary: 'List the tasks, including ended ones',
  parameters: {
    state: {
      type: 'ids',
      value: 'STATE',
      choices: ['open', 'active', 'delivered', 'merging', 'closed', 'failed'],
      help: 'Only tasks in these states.',
    },
    main: { type: 'string', value: 'NAME', help: 'Only tasks that report to this session.' },
    format: FORMAT_PARAMETER,
  },
  result: 'task-list',

  async run({ format, ...query }, { project }) {
    const { records, faults } = await listTasks(project, query)
    return {
      output: records,
      text: format === 'text' ? listText(records) : undefined,
      message: warningsText(faults.map((fault) => `an unreadable task is not listed: ${fault}`)),
    }
  },
})

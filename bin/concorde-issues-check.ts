import { checkIssues } from '../lib/issues/check.ts'
import { issuesCommand } from '../lib/issues/command.ts'

export default issuesCommand({
  name: 'issues check',
  summary: 'Find the Issue records that are damaged or misplaced',
  parameters: {},
  result: 'issues-checked',

  async run(_, { project }) {
    const output = await checkIssues(project)
    const { errors } = output
    return { output, message: errors.join('\n'), exitCode: errors.length > 0 ? 1 : 0 }
  },
})

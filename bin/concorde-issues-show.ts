import { FORMAT_PARAMETER } from '../lib/cli/text/layout.ts'
import { ISSUE_PARAMETER, issuesCommand } from '../lib/issues/command.ts'
import { requireIssue } from '../lib/issues/read.ts'
import { issueText } from '../lib/issues/text.ts'

export default issuesCommand({
  name: 'issues show',
  summary: 'Print an Issue with all its reports, closings and reopenings',
  parameters: { issue: ISSUE_PARAMETER, format: FORMAT_PARAMETER },
  result: 'issue-shown',

  async run({ issue, format }, { project }) {
    const output = await requireIssue(project, issue)
    return { output, text: format === 'text' ? issueText(output.issue) : undefined }
  },
})

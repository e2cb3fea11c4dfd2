import { usageError } from '../lib/base/errors/refusal.ts'
import { requireCommit } from '../lib/base/git/revisions.ts'
import { asText, FORMAT_PARAMETER, table } from '../lib/cli/text/layout.ts'
import { issuesCommand } from '../lib/issues/command.ts'
import { exportIssues, forgetLandedIssues } from '../lib/issues/export.ts'
import { lockPrimary, WAIT_PARAMETER } from '../lib/kernel/primary/lock.ts'

export default issuesCommand({
  name: 'issues unpublished',
  summary: 'List the Issues that wait for a pull request, with the files that would publish them',
  parameters: {
    at: {
      type: 'string',
      value: 'REV',
      help: "The commit to compare with; the primary checkout's HEAD by default.",
    },
    resolve: {
      type: 'ids',
      value: 'ISSUE',
      help: 'Issues to close in the files. In this clone they stay open.',
    },
    note: { type: 'string', value: 'TEXT', help: 'With --resolve: the reason, in a sentence.' },
    prune: {
      type: 'switch',
      help: 'First forget the copies of the Issues that both --at and the primary checkout have.',
    },
    wait: WAIT_PARAMETER,
    format: FORMAT_PARAMETER,
  },
  result: 'issues-unpublished',

  async run({ at: revision = 'HEAD', resolve, note = '', prune, wait, format }, context) {
    const { project, locks } = context
    if (resolve.length > 0 && !note) {
      throw usageError('--resolve needs --note', 'Give the reason with: --note TEXT')
    }
    const at = await requireCommit(project.primary, revision)
    if (prune) {
      const holder = 'concorde issues unpublished'
      using _primary = await lockPrimary(project, { holder, waitSeconds: wait, locks })
      await forgetLandedIssues(project, at)
    }
    const issues = await exportIssues(project, { at, resolve, note, evidence: [at] })
    const rows = issues.map(({ issue_id, status, title }) => [issue_id, status, title])
    const lines =
      rows.length > 0 ? table([['ISSUE', 'STATUS', 'TITLE'], ...rows]) : ['No Issues wait.']
    return { output: { issues }, text: format === 'text' ? asText(lines) : undefined }
  },
})

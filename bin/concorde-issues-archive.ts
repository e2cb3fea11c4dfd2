import { archiveIssues } from '../lib/issues/archive.ts'
import { issuesCommand } from '../lib/issues/command.ts'
import { lockPrimary, WAIT_PARAMETER } from '../lib/kernel/primary/lock.ts'

export default issuesCommand({
  name: 'issues archive',
  summary: 'Move each misplaced Issue record into the folder for its status',
  parameters: { wait: WAIT_PARAMETER },
  result: 'issues-archived',

  async run({ wait }, { project, locks }) {
    const holder = 'concorde issues archive'
    using _primary = await lockPrimary(project, { holder, waitSeconds: wait, locks })
    return { output: await archiveIssues(project) }
  },
})

import { issuesCommand } from '../lib/issues/command.ts'
import { ISSUES_FOLDER } from '../lib/issues/record.ts'
import { listUncommittedPaths } from '../lib/kernel/primary/commit-intent.ts'
import { lockPrimary, WAIT_PARAMETER } from '../lib/kernel/primary/lock.ts'

export default issuesCommand({
  name: 'issues recover',
  summary: 'Remove the uncommitted files that an interrupted Issue command left behind',
  parameters: { wait: WAIT_PARAMETER },
  result: 'issues-recovered',

  async run({ wait }, { project }) {
    const holder = 'concorde issues recover'
    // Taking the merge lock undoes any interrupted commit, so there is nothing else to do.
    using primary = await lockPrimary(project, { holder, waitSeconds: wait })
    const reason = 'Concorde did not write this change, so commit or discard it yourself'
    const paths = await listUncommittedPaths(project.primary, [ISSUES_FOLDER])
    return { output: { recovered: primary.undone, left: paths.map((path) => ({ path, reason })) } }
  },
})

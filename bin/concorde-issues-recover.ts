import { issuesCommand } from '../lib/issues/command.ts'
import { ISSUES_FOLDER } from '../lib/issues/record.ts'
import { WAIT_PARAMETER } from '../lib/issues/save.ts'
import { uncommittedPaths } from '../lib/kernel/primary/commit-intent.ts'
import { lockPrimary } from '../lib/kernel/primary/lock.ts'

export default issuesCommand({
  name: 'issues recover',
  summary: 'Clear away what a killed write of an Issue has left uncommitted',
  parameters: { wait: WAIT_PARAMETER },
  result: 'issues-recovered',

  async run({ wait }, { project }) {
    const holder = 'concorde issues recover'
    // Taking the lock is what recovers, as it does for every other write.
    using primary = await lockPrimary(project, { holder, waitSeconds: wait })
    const reason = 'Concorde did not write this change, so it is yours to commit or take back'
    const paths = await uncommittedPaths(project.primary, [ISSUES_FOLDER])
    return { output: { recovered: primary.undone, left: paths.map((path) => ({ path, reason })) } }
  },
})

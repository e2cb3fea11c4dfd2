import { formatCommitMessage } from '../lib/base/git/message.ts'
import { command } from '../lib/cli/command.ts'
import { PlannedChanges } from '../lib/distribution/install/changes.ts'
import { requireAgents } from '../lib/distribution/install/choose-agents.ts'
import { adviseOnCi } from '../lib/distribution/install/ci-files.ts'
import { requireInstalled } from '../lib/distribution/install/receipt.ts'
import { lockOutMerges } from '../lib/distribution/install/running-work.ts'
import { suggestCommit } from '../lib/distribution/install/suggest-commit.ts'
import {
  planAgentRemoval,
  planUninstallation,
  removeEmptyFolders,
  removeGuardRecords,
} from '../lib/distribution/install/uninstall.ts'

const WHAT_STAYS =
  'The Specs and the settings in .concorde/ stay. Delete them if you will not install again.'

export default command({
  name: 'uninstall',
  part: 'distribution',
  summary: 'Remove Concorde from a project, and keep its Specs, decisions and Issues',
  parameters: {
    agents: {
      type: 'ids',
      value: 'AGENT',
      help: 'Only take the guard away from these agents, and keep the rest of Concorde.',
    },
    'dry-run': { type: 'switch', help: 'List what would be removed, and change nothing.' },
  },
  result: 'uninstalled',

  async run({ agents: named, 'dry-run': dryRun }, { project }) {
    const agents = requireAgents(named)
    const installed = requireInstalled(
      project,
      'If you meant another project, name it with --root DIR.',
    )
    using _mergeLock = dryRun
      ? undefined
      : await lockOutMerges(project, installed, 'concorde uninstall')
    const changes = new PlannedChanges(project)
    const isPartial = agents.length > 0
    const output = isPartial
      ? await planAgentRemoval(changes, installed, agents)
      : planUninstallation(changes, installed)
    if (dryRun) return { output }
    const subject = isPartial ? `Remove the guard from ${agents.join(', ')}` : 'Uninstall Concorde'
    // This loads the code that reads the commit settings, before Concorde removes its own files.
    const worded = formatCommitMessage(project.root, { subject }).trim()
    changes.apply()
    removeEmptyFolders(project, output)
    if (!isPartial) removeGuardRecords(project)
    const commit = await suggestCommit(changes, worded)
    const notes = [...(isPartial ? [] : [WHAT_STAYS]), ...adviseOnCi(output)]
    return { output, message: [...notes, commit].join('\n') }
  },
})

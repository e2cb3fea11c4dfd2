import { command } from '../lib/cli/command.ts'
import { Changes } from '../lib/distribution/install/changes.ts'
import { commitToMake } from '../lib/distribution/install/hint.ts'
import { holdStill } from '../lib/distribution/install/idle.ts'
import { requireInstalled } from '../lib/distribution/install/receipt.ts'
import { planUninstallation, removeEmptyFolders } from '../lib/distribution/install/uninstall.ts'

export default command({
  name: 'uninstall',
  part: 'distribution',
  summary: 'Take Concorde out of a project, and leave its Specs, decisions and Issues',
  parameters: {
    'dry-run': { type: 'switch', help: 'Tell what would go, and change nothing.' },
  },
  result: 'uninstalled',

  async run({ 'dry-run': dryRun }, { project }) {
    const installed = requireInstalled(
      project,
      'If you meant another project, name it with --root DIR.',
    )
    using _still = dryRun ? undefined : await holdStill(project, installed, 'concorde uninstall')
    const changes = new Changes(project)
    const output = planUninstallation(changes, installed)
    if (dryRun) return { output }
    changes.apply()
    removeEmptyFolders(project, output)
    return { output, message: await commitToMake(changes, 'Uninstall Concorde') }
  },
})

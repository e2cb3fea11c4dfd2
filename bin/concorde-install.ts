import { usageError } from '../lib/base/errors.ts'
import { matchingIgnoreRules } from '../lib/base/git-queries.ts'
import { PARTS } from '../lib/base/parts.ts'
import { requireProject } from '../lib/base/project.ts'
import { command } from '../lib/cli/command.ts'
import { commitHint } from '../lib/cli/commit-hint.ts'
import { GUIDANCE } from '../lib/cli/guidance.ts'
import { install, LAUNCHER_SOURCE } from '../lib/distribution/install/install.ts'
import { partsToInstall } from '../lib/distribution/install/parts.ts'

export default command({
  name: 'install',
  part: 'distribution',
  summary: 'Install Concorde into a Git project',
  parameters: {
    dir: { type: 'string', position: 'argument', help: 'The project; by default the current one.' },
    parts: {
      type: 'ids',
      value: 'PART',
      help: `Only these parts, with those they need: ${PARTS.slice(1).join(', ')}.`,
    },
    'without-d2': { type: 'switch', help: 'Accepted for older scripts; changes nothing.' },
    'without-pi-runtime': { type: 'switch', help: 'Accepted for older scripts; changes nothing.' },
  },
  result: 'receipt',
  assets: [LAUNCHER_SOURCE, GUIDANCE],

  async run({ dir, parts }, { folder }) {
    if (dir !== undefined && folder !== '.') {
      throw usageError('the project was named twice', 'Give DIR or --root, not both.')
    }
    const project = requireProject(dir ?? folder)
    const receipt = await install(project, partsToInstall(project.root, parts))
    const outside = receipt.files.filter((path) => !path.startsWith('.concorde/'))
    const ignored = await matchingIgnoreRules(project.root, outside)
    const paths = ['.concorde', ...outside.filter((path) => !ignored.has(path))]
    const message = commitHint(project.root, paths, 'Install Concorde')
    return { output: receipt, message }
  },
})

import { usageError } from '../lib/base/errors/refusal.ts'
import { PARTS } from '../lib/base/parts.ts'
import { requireProject } from '../lib/base/project/project.ts'
import { command } from '../lib/cli/command.ts'
import { GUIDANCE } from '../lib/cli/guidance.ts'
import { Changes } from '../lib/distribution/install/changes.ts'
import { hasFilesOf, notCarried } from '../lib/distribution/install/copies.ts'
import { commitToMake } from '../lib/distribution/install/hint.ts'
import { install } from '../lib/distribution/install/install.ts'
import { partsToInstall } from '../lib/distribution/install/parts.ts'
import { LAUNCHER_SOURCE } from '../lib/distribution/install/plan.ts'
import { readInstalled } from '../lib/distribution/install/receipt.ts'
import {
  commandOf,
  isProjectsOwn,
  rememberedSource,
  requireCommittedCheckout,
} from '../lib/distribution/install/source.ts'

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
    develop: { type: 'switch', help: 'Run this checkout there, and report its defects.' },
    'without-d2': { type: 'switch', help: 'Accepted for older scripts; changes nothing.' },
    'without-pi-runtime': { type: 'switch', help: 'Accepted for older scripts; changes nothing.' },
  },
  result: 'receipt',
  assets: [LAUNCHER_SOURCE, GUIDANCE],

  async run({ dir, parts: named, develop }, { folder }) {
    if (dir !== undefined && folder !== '.') {
      throw usageError('the project was named twice', 'Give DIR or --root, not both.')
    }
    const project = requireProject(dir ?? folder)
    const installed = readInstalled(project)
    const parts = named.length > 0 ? partsToInstall(named, installed?.parts) : PARTS
    const isOwn = isProjectsOwn(project)
    const mode = develop || (isOwn && installed?.mode === 'develop') ? 'develop' : 'normal'

    const absent = parts.find((part) => !hasFilesOf(part))
    if (absent) {
      const source = isOwn ? rememberedSource(project) : undefined
      if (!source) throw notCarried(absent)
      const given = { root: project.root, parts, develop: mode === 'develop' }
      return commandOf(source, 'install').invoke(given)
    }
    if (develop) await requireCommittedCheckout()
    const changes = new Changes(project)
    const output = await install(changes, { parts, mode, installed })
    return { output, message: await commitToMake(changes, 'Install Concorde') }
  },
})

import { usageError } from '../lib/base/errors/refusal.ts'
import { PARTS } from '../lib/base/parts.ts'
import { OPENCODE_PLUGIN } from '../lib/base/programs/agent-hooks.ts'
import { command } from '../lib/cli/command.ts'
import { GUIDANCE } from '../lib/cli/guidance.ts'
import { PlannedChanges } from '../lib/distribution/install/changes.ts'
import { prepareCheckout } from '../lib/distribution/install/checkout.ts'
import { chooseProject } from '../lib/distribution/install/choose-project.ts'
import { hasFilesOf, partNotAvailable } from '../lib/distribution/install/copies.ts'
import { install } from '../lib/distribution/install/install.ts'
import { resolveParts } from '../lib/distribution/install/parts.ts'
import { LAUNCHER_SOURCE } from '../lib/distribution/install/plan.ts'
import { readInstalled } from '../lib/distribution/install/receipt.ts'
import {
  findInstallSource,
  isRunningFromProject,
  loadCommandFrom,
  requireCommittedCheckout,
} from '../lib/distribution/install/source.ts'
import { suggestCommit } from '../lib/distribution/install/suggest-commit.ts'

export default command({
  name: 'install',
  part: 'distribution',
  summary: 'Install Concorde into a Git project',
  parameters: {
    dir: {
      type: 'string',
      position: 'argument',
      help: 'The project, which may be a subfolder of its repository; by default the current one.',
    },
    parts: {
      type: 'ids',
      value: 'PART',
      help: `Install only these parts, and the parts that they need: ${PARTS.slice(1).join(', ')}.`,
    },
    develop: {
      type: 'switch',
      help: 'Install from this Concorde checkout, and have agents report defects in Concorde.',
    },
    'without-d2': { type: 'switch', help: 'Accepted for older scripts; changes nothing.' },
    'without-pi-runtime': { type: 'switch', help: 'Accepted for older scripts; changes nothing.' },
  },
  result: 'receipt',
  assets: [LAUNCHER_SOURCE, GUIDANCE, OPENCODE_PLUGIN],

  async run({ dir, parts: named, develop }, { folder }) {
    if (dir !== undefined && folder !== '.') {
      throw usageError('the project was named twice', 'Give DIR or --root, not both.')
    }
    const choice = await chooseProject(dir ?? folder, 'install', () => dir !== undefined)
    const project = choice.open()
    await prepareCheckout(project)
    const installed = readInstalled(project)
    const parts = named.length > 0 ? resolveParts(named, installed?.parts) : PARTS
    const isOwn = isRunningFromProject(project)
    const mode = develop || (isOwn && installed?.mode === 'develop') ? 'develop' : 'normal'

    const absent = parts.find((part) => !hasFilesOf(part))
    if (absent) {
      const source = isOwn ? findInstallSource(project) : undefined
      if (!source) throw partNotAvailable(absent)
      const given = { root: project.root, parts, develop: mode === 'develop' }
      return loadCommandFrom(source, 'install').invoke(given)
    }
    if (develop) await requireCommittedCheckout()
    const changes = new PlannedChanges(project)
    const output = await install(changes, { parts, mode, installed })
    const lines = [choice.notice, await suggestCommit(changes, 'Install Concorde')]
    return { output, message: lines.filter(Boolean).join('\n') || undefined }
  },
})

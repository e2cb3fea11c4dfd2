import { Refusal } from '../lib/base/errors/refusal.ts'
import { command } from '../lib/cli/command.ts'
import { hasFilesOf, notCarried } from '../lib/distribution/install/copies.ts'
import { partsToInstall } from '../lib/distribution/install/parts.ts'
import { requireInstalled } from '../lib/distribution/install/receipt.ts'
import {
  commandOf,
  isProjectsOwn,
  isRunning,
  rememberedSource,
  requireCommittedCheckout,
} from '../lib/distribution/install/source.ts'
import { update } from '../lib/distribution/install/update.ts'

export default command({
  name: 'update',
  part: 'distribution',
  summary: "Replace the project's Concorde by a newer one",
  parameters: {
    from: {
      type: 'string',
      value: 'DIR',
      help: 'The package or built checkout to take; by default the one that was installed.',
    },
    parts: { type: 'ids', value: 'PART', help: 'Add these parts, with those they need.' },
  },
  result: 'update',

  async run({ from, parts: named }, { project }) {
    const installed = requireInstalled(project, 'Install it with: concorde install')
    const { mode } = installed
    const isOwn = isProjectsOwn(project)
    const source = from ?? (isOwn || mode === 'develop' ? rememberedSource(project) : undefined)
    if (source !== undefined && !isRunning(source)) {
      return commandOf(source, 'update').invoke({ root: project.root, from: source, parts: named })
    }
    if (isOwn) throw sourceMissing()

    const parts = partsToInstall(named, installed.parts)
    const absent = parts.find((part) => !hasFilesOf(part))
    if (absent) throw notCarried(absent)
    if (mode === 'develop') await requireCommittedCheckout()
    const output = await update(project, { parts, mode, installed })
    return { output, message: output.next.join('\n') }
  },
})

function sourceMissing(): Refusal {
  return new Refusal({
    code: 'source_missing',
    detail: 'the package or checkout that this Concorde was installed from is no longer there',
    remedy: 'Name the one to take with: concorde update --from DIR',
  })
}

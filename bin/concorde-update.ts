import { Refusal } from '../lib/base/errors/refusal.ts'
import { command } from '../lib/cli/command.ts'
import { hasFilesOf, partNotAvailable } from '../lib/distribution/install/copies.ts'
import { resolveParts } from '../lib/distribution/install/parts.ts'
import { requireInstalled } from '../lib/distribution/install/receipt.ts'
import {
  findInstallSource,
  isRunningFrom,
  isRunningFromProject,
  loadCommandFrom,
  requireCommittedCheckout,
} from '../lib/distribution/install/source.ts'
import { update } from '../lib/distribution/install/update.ts'
import { tryBackUpAllRunCopies } from '../lib/kernel/kept/backups.ts'

export default command({
  name: 'update',
  part: 'distribution',
  summary: "Replace the project's Concorde with a newer release",
  parameters: {
    from: {
      type: 'string',
      value: 'DIR',
      help: 'The package or built checkout to update from; by default the one that was installed from.',
    },
    parts: {
      type: 'ids',
      value: 'PART',
      help: 'Also install these parts, and the parts that they need.',
    },
  },
  result: 'update',

  async run({ from, parts: named }, { project }) {
    const installed = requireInstalled(project, 'Install it with: concorde install')
    const { mode } = installed
    const isOwn = isRunningFromProject(project)
    const source = from ?? (isOwn || mode === 'develop' ? findInstallSource(project) : undefined)
    if (source !== undefined && !isRunningFrom(source)) {
      return loadCommandFrom(source, 'update').invoke({
        root: project.root,
        from: source,
        parts: named,
      })
    }
    if (isOwn) throw sourceMissing()

    const parts = resolveParts(named, installed.parts)
    const absent = parts.find((part) => !hasFilesOf(part))
    if (absent) throw partNotAvailable(absent)
    if (mode === 'develop') await requireCommittedCheckout()
    const output = await update(project, { parts, mode, installed })
    tryBackUpAllRunCopies(project)
    const done = `The project has Concorde ${output.receipt.version}. There is nothing more to do.`
    return { output, message: output.next.join('\n') || done }
  },
})

function sourceMissing(): Refusal {
  return new Refusal({
    code: 'source_missing',
    detail: 'the package or checkout that this Concorde was installed from is no longer there',
    remedy: 'Name a package or checkout with: concorde update --from DIR',
  })
}

import type { Receipt } from '#schemas/receipt'
import { Refusal } from '../../base/errors/refusal.ts'
import { commandTable } from '../../base/installation/installation.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import type { Changes } from './changes.ts'
import { hasRunningProtocol } from './copies.ts'
import { requireIdle } from './idle.ts'
import { PACKAGE, PROTOCOL } from './places.ts'
import { planInstallation, type Wanted } from './plan.ts'
import type { Installed } from './receipt.ts'

/** Installs, repairs or adds parts. Everything is read and checked before the first file is written. */
export async function install(changes: Changes, wanted: Wanted): Promise<Receipt> {
  if (wanted.installed) requireSameRelease(wanted.installed)
  // The configuration binds the copy by its digest, so replacing a bound copy would break the project.
  const keepsProtocol =
    changes.has(CONFIG) &&
    changes.has(`${PROTOCOL}/manifest.json`) &&
    !hasRunningProtocol(changes.project.root)
  const receipt = await planInstallation(changes, { ...wanted, keepsProtocol })
  const replacesCode = changes.paths.some(
    (path) => path.startsWith(`${PACKAGE}/dist/`) && changes.has(path),
  )
  if (replacesCode) requireIdle(changes.project)
  changes.apply()
  return receipt
}

function requireSameRelease({ version, isPython }: Installed): void {
  const running = commandTable().version
  if (version === running && !isPython) return
  const release = isPython ? 'the Python implementation' : `Concorde ${version}`
  throw new Refusal({
    code: 'update_required',
    detail: `the project has ${release}, and this is Concorde ${running}`,
    remedy: 'To move the project to this one, run there: concorde update',
  })
}

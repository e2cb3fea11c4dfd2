import type { Receipt } from '#schemas/receipt'
import { Refusal } from '../../base/errors/refusal.ts'
import { commandTable } from '../../base/installation/installation.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import { recordPrimary } from '../../base/project/primary.ts'
import type { PlannedChanges } from './changes.ts'
import { hasRunningProtocol, replacesCode } from './copies.ts'
import { PROTOCOL } from './paths.ts'
import { type InstallRequest, planInstallation } from './plan.ts'
import type { Installed } from './receipt.ts'
import { requireNoRuns } from './running-work.ts'

/** Installs, repairs or adds parts. Everything is read and checked before the first file is written. */
export async function install(changes: PlannedChanges, wanted: InstallRequest): Promise<Receipt> {
  const receipt = await planRepair(changes, wanted)
  if (replacesCode(changes)) requireNoRuns(changes.project)
  changes.apply()
  recordPrimary(changes.project)
  return receipt
}

/** Like `planInstallation`, but it moves no project to another release. */
export function planRepair(changes: PlannedChanges, wanted: InstallRequest): Promise<Receipt> {
  if (wanted.installed) requireSameRelease(wanted.installed)
  // The configuration records the digest of the Protocol copy, so only `update` may replace that copy.
  const keepsProtocol =
    changes.has(CONFIG) &&
    changes.has(`${PROTOCOL}/manifest.json`) &&
    !hasRunningProtocol(changes.project.root)
  return planInstallation(changes, { ...wanted, keepsProtocol })
}

function requireSameRelease({ version, isPython }: Installed): void {
  const running = commandTable().version
  if (version === running && !isPython) return
  const release = isPython ? 'the Python implementation' : `Concorde ${version}`
  throw new Refusal({
    code: 'update_required',
    detail: `the project has ${release}, and this is Concorde ${running}`,
    remedy: 'To move the project to this release, run in it: concorde update',
  })
}

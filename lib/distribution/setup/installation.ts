import type { Setup } from '#schemas/setup'
import { commandTable } from '../../base/installation/installation.ts'
import { PARTS, type Part } from '../../base/parts.ts'
import type { GuardedAgent } from '../../base/programs/agent-hooks.ts'
import type { Project } from '../../base/project/project.ts'
import { callCommand } from '../../cli/call.ts'
import { PlannedChanges } from '../install/changes.ts'
import { hasFilesOf, hasRunningProtocol } from '../install/copies.ts'
import { install } from '../install/install.ts'
import { resolveParts } from '../install/parts.ts'
import { type Installed, readInstalled } from '../install/receipt.ts'
import { update } from '../install/update.ts'
import { isOlder } from '../machine/probe.ts'

/**
 * Installs, repairs or updates. A project keeps the parts that it chose, and gains those in `only`.
 * Unlike `concorde install`, this asks for no sandbox: the receipt is the whole team's, and the Specs work without one.
 */
export async function ensureInstalled(
  project: Project,
  agents?: GuardedAgent[],
  only: Part[] = [],
): Promise<Setup['installation']> {
  const installed = readInstalled(project)
  const parts =
    installed || only.length > 0 ? resolveParts(['spec', ...only], installed?.parts) : PARTS
  const wanted = { parts, mode: installed?.mode ?? 'normal', agents, withoutSandbox: true }
  if (!parts.every(hasFilesOf)) {
    // `install` copies the missing parts from the package that the project was installed from.
    await callCommand(project, 'install', { parts })
    if (agents) await ensureInstalled(project, agents)
    return 'updated'
  }
  if (installed && isOutdated(project, installed)) {
    await update(project, { ...wanted, installed })
    return 'updated'
  }
  const changes = new PlannedChanges(project)
  await install(changes, { ...wanted, installed })
  if (!installed) return 'installed'
  return changes.paths.length > 0 ? 'updated' : 'unchanged'
}

/** Two builds can have one version number. Then another copy of the Protocol shows that they differ. */
function isOutdated({ root }: Project, { isPython, version, parts }: Installed): boolean {
  const running = commandTable().version
  if (isPython || isOlder(version ?? '0', running)) return true
  return version === running && parts.includes('spec') && !hasRunningProtocol(root)
}

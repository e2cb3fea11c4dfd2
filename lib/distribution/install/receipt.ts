import { existsSync } from 'node:fs'
import { join } from 'node:path'
import earlierShape from '#schemas/installed-files'
import type { Receipt } from '#schemas/receipt'
import { Refusal } from '../../base/errors/refusal.ts'
import { readRecord, unlessDamaged } from '../../base/files/stored.ts'
import { COMMAND_TABLE, readCommandTable } from '../../base/installation/installation.ts'
import { installedParts, type Part, RECEIPT } from '../../base/parts.ts'
import { GUARDED_AGENTS, type GuardedAgent } from '../../base/programs/agent-hooks.ts'
import { hasHooks } from '../../base/programs/has-hooks.ts'
import { FRAMEWORK } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'

/** What is installed now, read from the receipt of this or an earlier release. */
export interface Installed {
  version: string | null
  commit: string | null
  mode: Receipt['mode']
  parts: Part[]
  created: string[]
  foundEmpty: NonNullable<Receipt['found_empty']>
  /** Those that have the guard's hooks. Undefined if none has ever been chosen. */
  agents?: GuardedAgent[]
  isPython: boolean
}

export function readInstalled({ root, primary }: Project): Installed | undefined {
  if (root !== primary) {
    throw new Refusal({
      code: 'not_primary',
      detail: `${root} is a linked worktree, which uses the installation of its primary checkout`,
      remedy: `Run this in ${primary}.`,
    })
  }
  const receipt = readAnyReceipt(root)
  if (!receipt) return undefined
  const parts = installedParts(root)
  const textOf = (key: string) => (typeof receipt[key] === 'string' ? receipt[key] : null)
  return {
    version: textOf('version'),
    commit: textOf('source_commit'),
    mode: receipt.mode === 'develop' ? 'develop' : 'normal',
    parts,
    created: receipt.created ?? [],
    foundEmpty: receipt.found_empty ?? {},
    agents: readAgents(root, receipt.agents),
    isPython: 'python' in receipt,
  }
}

/** For a project with a receipt: whether the installed files that Git ignores are still to come. */
export function isFreshClone(primary: string): boolean {
  return !existsSync(join(primary, FRAMEWORK))
}

/** Whether this clone's executables are of another release than the receipt, as after pulling an update. */
export function hasOtherRelease(primary: string): boolean {
  const { version } = unlessDamaged(() => readAnyReceipt(primary)) ?? {}
  const table = readCommandTable(join(primary, FRAMEWORK, COMMAND_TABLE))
  return table !== undefined && version !== undefined && table.version !== version
}

/** A receipt that was rebuilt after damage names none, but their hooks are still there. */
function readAgents(root: string, named: string[] | undefined): GuardedAgent[] | undefined {
  const agents = GUARDED_AGENTS.filter((agent) => named?.includes(agent) ?? hasHooks(root, agent))
  return named || agents.length > 0 ? agents : undefined
}

/** The receipt of any release, or of the Python implementation. */
export function readAnyReceipt(root: string) {
  return readRecord(join(root, RECEIPT), earlierShape, 'invalid_receipt')
}

export function requireInstalled(project: Project, remedy: string): Installed {
  const installed = readInstalled(project)
  if (installed) return installed
  throw new Refusal({
    code: 'not_installed',
    detail: `Concorde is not installed in ${project.root}: there is no ${RECEIPT}`,
    remedy,
  })
}

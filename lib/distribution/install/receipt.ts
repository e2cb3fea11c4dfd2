import { join } from 'node:path'
import earlierShape from '#schemas/installed-files'
import type { Receipt } from '#schemas/receipt'
import { Refusal } from '../../base/errors/refusal.ts'
import { readRecord } from '../../base/files/stored.ts'
import { installedParts, type Part, RECEIPT } from '../../base/parts.ts'
import type { Project } from '../../base/project/project.ts'

/** What is installed now, read from the receipt of this or an earlier release. */
export interface Installed {
  version: string | null
  commit: string | null
  mode: Receipt['mode']
  parts: Part[]
  created: string[]
  foundEmpty: NonNullable<Receipt['found_empty']>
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
    isPython: 'python' in receipt,
  }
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

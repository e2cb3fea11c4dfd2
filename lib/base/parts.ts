import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Part } from '#schemas/receipt'
import { Refusal } from './errors/refusal.ts'

export type { Part }

export const RECEIPT = '.concorde/install.json'

/** The parts that each part imports, and so cannot be installed without. */
export const PART_NEEDS: Record<Part, Part[]> = {
  distribution: [],
  spec: [],
  kernel: [],
  harness: ['kernel'],
  execution: ['kernel'],
  workflow: ['execution', 'kernel'],
  issues: ['kernel'],
  coordination: ['kernel'],
  method: ['spec', 'harness', 'execution', 'workflow', 'kernel'],
}

export const PARTS = Object.keys(PART_NEEDS) as Part[]

export function partNamed(name: string): Part | undefined {
  const spelling = name.toLowerCase().replace(/^worker[ -]/, '')
  return PARTS.find((part) => part === spelling)
}

/** The parts that a project's receipt names. Without a receipt that names any, all are there. */
export function installedParts(root: string | undefined): Part[] {
  if (root === undefined || !existsSync(join(root, RECEIPT))) return PARTS
  try {
    // Every command starts here, so this does without the reader that gives positions.
    const { parts } = JSON.parse(new TextDecoder().decode(readFileSync(join(root, RECEIPT))))
    return parts ? Object.keys(parts).flatMap((name) => partNamed(name) ?? []) : PARTS
  } catch (error) {
    throw new Refusal({
      code: 'invalid_receipt',
      detail: `the receipt cannot be read: ${(error as Error).message}`,
      remedy: `Restore it with: git checkout -- ${RECEIPT}, or delete it and run: concorde install`,
      location: { path: RECEIPT },
    })
  }
}

export function partMissing(command: string, part: Part): Refusal {
  return new Refusal({
    code: 'part_missing',
    detail: `concorde ${command} belongs to the part "${part}", which is not installed here`,
    remedy: `Add the part with: concorde install --parts ${part}`,
  })
}

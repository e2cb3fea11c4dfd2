import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../base/errors.ts'
import {
  installedParts,
  PART_NEEDS,
  PARTS,
  type Part,
  partNamed,
  RECEIPT,
} from '../../base/parts.ts'
import { didYouMean } from '../../base/suggest.ts'

/** The named parts, those they need, and those already there: installing never takes one away. */
export function partsToInstall(root: string, names: string[]): Part[] {
  if (names.length === 0) return PARTS
  const present = existsSync(join(root, RECEIPT)) ? installedParts(root) : []
  const named = names.map(requirePart).flatMap((part) => [part, ...PART_NEEDS[part]])
  const chosen = new Set<Part>(['distribution', ...present, ...named])
  return PARTS.filter((part) => chosen.has(part))
}

function requirePart(name: string): Part {
  const part = partNamed(name)
  if (part) return part
  throw new Refusal({
    code: 'unknown_part',
    detail: `Concorde has no part "${name}"`,
    remedy: `${didYouMean(name, PARTS)}The parts are: ${PARTS.join(', ')}.`,
  })
}

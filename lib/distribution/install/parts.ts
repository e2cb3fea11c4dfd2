import { Refusal } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import { PART_NEEDS, PARTS, type Part, partNamed } from '../../base/parts.ts'

/** The named parts, those already there, and all that these need: no part is ever taken away. */
export function resolveParts(names: string[], present: Part[] = []): Part[] {
  const wanted = [...present, ...names.map(requirePart)]
  const chosen = new Set(['distribution', ...wanted, ...wanted.flatMap((part) => PART_NEEDS[part])])
  return PARTS.filter((part) => chosen.has(part))
}

/** The command that installs exactly these parts. */
export function toInstallArgv(parts: Part[]): string[] {
  const named = PARTS.every((part) => parts.includes(part)) ? [] : ['--parts', parts.join()]
  return ['concorde', 'install', ...named]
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

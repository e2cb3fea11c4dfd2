import type { Violation } from '#schemas/audit'
import type { Grant } from '#schemas/grant'
import { groupBy } from '../../base/collections.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { canonicalJson } from '../../base/files/digest.ts'
import { isObject, parseJson } from '../../base/json/json.ts'
import { decodeText } from '../../base/text/text.ts'

type GlossaryViolation = Pick<Violation, 'detail'> & Partial<Violation>
type Entry = Record<string, unknown>

/**
 * All Modules share the glossary. An entry may change only if one of the grant's Modules owns it
 * both before and after.
 */
export function findGlossaryViolations(
  { glossary, modules }: Grant,
  before: Buffer | undefined,
  after: Buffer | undefined,
): GlossaryViolation[] {
  if (after === undefined)
    return [{ detail: `${glossary} cannot be deleted, because all Modules share it` }]
  const read = (bytes: Buffer | undefined) => entriesById(bytes, String(glossary))
  try {
    const [old, current] = [read(before), read(after)]
    return [...new Set([...old.keys(), ...current.keys()])]
      .sort()
      .flatMap((entry): GlossaryViolation[] => {
        const [was = [], is = []] = [old.get(entry), current.get(entry)]
        const foreign = [...was, ...is].find(({ owner }) => !modules.includes(owner as string))
        if (!foreign || canonicalJson(was) === canonicalJson(is)) return []
        const change = was.length === 0 ? 'added' : is.length === 0 ? 'deleted' : 'modified'
        const owner = typeof foreign.owner === 'string' ? foreign.owner : null
        return [
          {
            entry,
            change,
            owner,
            detail: `the entry ${entry} of ${glossary} belongs to a Module outside the grant`,
          },
        ]
      })
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return [{ detail: `the glossary cannot be compared entry by entry: ${error.locatedDetail}` }]
  }
}

/** Only the ids and owners matter here. `spec-validation` checks the rest. */
function entriesById(bytes: Buffer | undefined, path: string): Map<string, Entry[]> {
  if (bytes === undefined) return new Map()
  const file = parseJson(decodeText(bytes, path), path, 'invalid_glossary')
  const concepts = isObject(file.value) ? file.value.concepts : undefined
  if (Array.isArray(concepts) && concepts.every(isObject)) {
    return groupBy(concepts, ({ id }) => String(id))
  }
  throw file.refusal('invalid_glossary', ['concepts'], '"concepts" is not a list of entries', '')
}

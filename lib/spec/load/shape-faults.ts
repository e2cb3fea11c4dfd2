import { type Field, fieldName, isObject } from '../../base/json/json.ts'
import type { Mismatch } from '../../base/json/shape.ts'

export interface ShapeFault extends Mismatch {
  rule: string
}

const MAX_PER_FILE = 20

/** For some fields, a more specific rule to report than the general rule for the file's shape. */
const RULE_OF_FIELD: [RegExp, string][] = [
  [/^document\.role$/, 'document.role'],
  [/^(?:document|concepts\[\d+\])\.owner$/, 'node.owner'],
  [/^defines\[\d+\]\.type$/, 'node.type'],
  [/^defines\[\d+\]\.meaning$/, 'node.meaning'],
  [/^relations\[\d+\]\.type$/, 'relation.type'],
  [/^(?:relations|module\.\w+)\[\d+\]\.(?:source|target|peer)$/, 'relation.endpoints'],
  [/^module\.\w+\[\d+\]\.meaning$/, 'relation.meaning'],
  [/^module\.includes\[\d+\]\.reason$/, 'includes.reason'],
  [/^module\.participates\[\d+\]\.(?:contract|version)$/, 'participates.version'],
  [/^concepts\[\d+\]\.retired(?:\.reason)?$/, 'concept.retired'],
  [/\.contrasts\[\d+\]\.reason$/, 'contrasts.once'],
  [/(?:^relations|\.relates)\[\d+\]\.verb$/, 'relates.verb'],
]

const IN_BLOCK = 'the "module" block of the entry'
const IN_GLOSSARY = "the concept's glossary entry"

/** Where each relation other than `relates` is declared. */
const WHERE_DECLARED = new Map([
  ...['owns', 'contains', 'uses', 'includes', 'participates'].map(
    (type) => [type, IN_BLOCK] as const,
  ),
  ...['narrows', 'supersedes', 'contrasts'].map((type) => [type, IN_GLOSSARY] as const),
])

/** One fault for each mistake behind `mismatches`, under `fileRule` where no other rule fits. */
export function shapeFaults(mismatches: Mismatch[], value: unknown, fileRule: string) {
  if (mismatches.length === 0) return []
  // A record of another type has other keys too, which are not mistakes of their own.
  const foreign = findWrongTypeRecords(value)
  const recordOf = (field: Field) => fieldName(field.slice(0, 2))
  const explained = new Set(foreign.map(({ field }) => recordOf(field)))
  const shown = mismatches
    .filter(({ field }) => !explained.has(recordOf(field)))
    .slice(0, MAX_PER_FILE)
  const own = shown
    .filter((mismatch) => !shown.some((other) => isMisspelling(other, mismatch)))
    .map((mismatch): ShapeFault => ({ ...mismatch, rule: ruleOf(mismatch.field) ?? fileRule }))
  return [...foreign.slice(0, MAX_PER_FILE), ...own]
}

/** The records of `defines` and `relations` whose `type` does not belong there. */
export function findWrongTypeRecords(metadata: unknown): ShapeFault[] {
  const definitions = typesIn(metadata, 'defines', 'realization').map(({ type, field }) => ({
    rule: 'node.type',
    field,
    detail: `a "defines" record must have the type "realization", but has "${type}"`,
    remedy:
      'Write "type": "realization". A concept belongs in the glossary, a promise in a reading.',
  }))
  const relations = typesIn(metadata, 'relations', 'relates').map(({ type, field }) => {
    const site = WHERE_DECLARED.get(type)
    return {
      rule: site ? 'relation.site' : 'relation.type',
      field,
      detail: `a "relations" record must have the type "relates", but has "${type}"`,
      remedy: site
        ? `Declare it under "${type}" in ${site}.`
        : 'Write "type": "relates", and say in "verb" how the two relate.',
    }
  })
  return [...definitions, ...relations]
}

function typesIn(metadata: unknown, list: string, expected: string) {
  const records = isObject(metadata) ? metadata[list] : undefined
  return (Array.isArray(records) ? records : []).flatMap((record: unknown, index) => {
    const type = isObject(record) ? record.type : undefined
    if (typeof type !== 'string' || type === expected) return []
    return [{ type, field: [list, index, 'type'] }]
  })
}

function ruleOf(field: Field): string | undefined {
  const name = fieldName(field)
  return RULE_OF_FIELD.find(([pattern]) => pattern.test(name))?.[1]
}

/** Whether the key that `unknown` reports is the one that `missing` asks for, misspelt. */
function isMisspelling(unknown: Mismatch, missing: Mismatch): boolean {
  const objectOf = ({ field }: Mismatch) => fieldName(field.slice(0, -1))
  const suggestion = `Did you mean ${missing.field.at(-1)}?`
  return objectOf(unknown) === objectOf(missing) && unknown.remedy.startsWith(suggestion)
}

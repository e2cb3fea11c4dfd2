import { fieldAt, isObject } from '../../../base/json/json.ts'

/**
 * Replaces each `$ref` by its target, because pi may drop the definitions before the model sees
 * them. A recursive reference becomes "anything", and Concorde checks the full schema afterwards.
 */
export function inlineReferences(schema: object): object {
  const inline = (value: unknown, within: string[]): unknown => {
    if (Array.isArray(value)) return value.map((item) => inline(item, within))
    if (!isObject(value)) return value
    const { $ref: pointer, ...rest } = value
    if (typeof pointer !== 'string') {
      const members = Object.entries(value).filter(([key, member]) => !isDefinitions(key, member))
      return Object.fromEntries(members.map(([key, member]) => [key, inline(member, within)]))
    }
    const named = within.includes(pointer) ? {} : inline(at(schema, pointer), [...within, pointer])
    return { ...(named as object), ...(inline(rest, within) as object) }
  }
  return inline(schema, []) as object
}

/**
 * Tells a table of definitions from a property that is named "definitions", whose members are not
 * all objects.
 */
function isDefinitions(key: string, member: unknown): boolean {
  const isTable = isObject(member) && Object.values(member).every(isObject)
  return (key === 'definitions' || key === '$defs') && isTable
}

function at(schema: object, pointer: string): unknown {
  const field = fieldAt(decodeURIComponent(pointer))
  return field.reduce<unknown>((value, key) => Reflect.get(Object(value), key), schema)
}

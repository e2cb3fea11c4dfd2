import { fieldAt, isObject } from '../../../base/json/json.ts'

/**
 * The schema with each `$ref` replaced by what it names, since pi may drop the definitions on the way
 * to the model. Where it refers to itself anything is allowed, and the host checks the rest.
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

/** A property of that name is itself a schema, and so has members that are no schemas. */
function isDefinitions(key: string, member: unknown): boolean {
  const isTable = isObject(member) && Object.values(member).every(isObject)
  return (key === 'definitions' || key === '$defs') && isTable
}

function at(schema: object, pointer: string): unknown {
  const field = fieldAt(decodeURIComponent(pointer))
  return field.reduce<unknown>((value, key) => Reflect.get(Object(value), key), schema)
}

import { type Field, fieldName, isObject } from '../../../base/json/json.ts'
import type { Mismatch } from '../../../base/json/shape.ts'
import { listed } from '../../../base/text/text.ts'
import { excerpt } from '../text/wording.ts'

type Subschema = Record<string, unknown>

const DEFINITIONS = '#/$defs/'

/**
 * Prepares a well-shaped schema for compiling, in place. Returns the first fault that the shape check
 * cannot find: a `$ref` to nothing, or a `pattern` that is not a regular expression.
 */
export function prepareSchema(root: unknown): Mismatch | undefined {
  const definitions = isObject(root) && isObject(root.$defs) ? root.$defs : {}
  for (const [schema, field] of subschemasOf(root, ['schema'])) {
    // In a contract these keys are only labels. Ajv would use them to pick the draft and the base of a `$ref`.
    delete schema.$schema
    delete schema.$id
    const fault = danglingRef(schema, field, definitions) ?? badPattern(schema, field)
    if (fault) return fault
  }
  return undefined
}

/** Unicode mode refuses needless escapes such as `\_`, which other languages accept. */
export function regExpOf(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u')
  } catch {
    return new RegExp(pattern)
  }
}

/** Strict JSON is shallow, so this recursion is too. */
function* subschemasOf(schema: unknown, field: Field): Generator<[Subschema, Field]> {
  if (!isObject(schema)) return
  yield [schema, field]
  for (const keyword of ['items', 'additionalProperties']) {
    yield* subschemasOf(schema[keyword], [...field, keyword])
  }
  for (const keyword of ['$defs', 'properties', 'anyOf', 'oneOf', 'allOf']) {
    const members = schema[keyword] ?? {}
    for (const [key, member] of Object.entries(members)) {
      yield* subschemasOf(member, [...field, keyword, Array.isArray(members) ? Number(key) : key])
    }
  }
}

function danglingRef({ $ref }: Subschema, field: Field, definitions: object): Mismatch | undefined {
  if (typeof $ref !== 'string') return undefined
  const name = $ref.slice(DEFINITIONS.length)
  if (Object.hasOwn(definitions, name)) return undefined
  return {
    field: [...field, '$ref'],
    detail: `"$ref" names one of schema.$defs (${listed(Object.keys(definitions)) || 'none'}), but this names ${excerpt(name)}`,
    remedy: `Correct the name, or add "${name}" to "$defs" at the top of the schema.`,
  }
}

function badPattern({ pattern }: Subschema, field: Field): Mismatch | undefined {
  try {
    if (typeof pattern === 'string') regExpOf(pattern)
    return undefined
  } catch (error) {
    const reason = (error as Error).message.split(': ').at(-1)
    return {
      field: [...field, 'pattern'],
      detail: `${fieldName(field)}.pattern must be a regular expression, but is ${excerpt(String(pattern))}: ${reason}`,
      remedy:
        'Write it as in JavaScript, without slashes, and with each backslash doubled for JSON.',
    }
  }
}

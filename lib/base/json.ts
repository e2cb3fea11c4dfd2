import {
  findNodeAtLocation,
  type JSONPath,
  type Node,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser'
import { type Location, Refusal } from './errors.ts'
import { Lines } from './lines.ts'

export type Field = JSONPath

/** Deeper than any real file, and shallow enough for every recursive reader. */
const MAX_DEPTH = 100

/** A file's JSON, with what it takes to say where in the file a value stands. */
export class JsonFile<Value = unknown> {
  readonly path: string
  readonly text: string
  readonly value: Value
  /** Where `value` stands in the text, when it is not the whole of it. */
  readonly #within: Field
  #tree: Node | undefined
  #lines: Lines | undefined

  constructor(path: string, text: string, value: Value, within: Field = []) {
    this.#within = within
    this.path = path
    this.text = text
    this.value = value
  }

  /** The place of `field`, or of the nearest value around it where it is missing. */
  locate(fieldOfValue: Field): Location {
    const field = [...this.#within, ...fieldOfValue]
    this.#tree ??= parseTree(this.text)
    this.#lines ??= new Lines(this.text)
    const tree = this.#tree
    let node = tree
    for (let length = field.length; tree && length > 0 && node === tree; length--) {
      node = findNodeAtLocation(tree, field.slice(0, length)) ?? tree
    }
    const offset = (node?.parent?.type === 'property' ? node.parent : node)?.offset ?? 0
    return {
      path: this.path,
      ...this.#lines.positionAt(offset),
      field: fieldName(field) || undefined,
    }
  }

  refusal(code: string, field: Field, detail: string, remedy: string): Refusal {
    return new Refusal({ code, detail, remedy, location: this.locate(field) })
  }
}

/** Parses strict JSON: no comments, no trailing commas and no repeated keys. */
export function parseJson(text: string, path: string, code: string): JsonFile {
  const value = quickParse(text)
  if (value !== undefined) return new JsonFile(path, text, value)
  const { offset, detail, remedy } = firstFault(text)
  throw new Refusal({
    code,
    detail,
    remedy,
    location: { path, ...new Lines(text).positionAt(offset) },
  })
}

/** The value of `text`, or undefined where it is not JSON. For the output of other programs. */
export function jsonOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function prettyJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}

/** `checks[0].argv` */
export function fieldName(field: Field): string {
  return field
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .replace(/^\./, '')
}

/** The native parser is several times faster than one with positions, but hides repeated keys. */
function quickParse(text: string): unknown {
  const value = jsonOrUndefined(text)
  if (value === undefined) return undefined
  // Each written key has one colon. Strings are cut out only when there are colons to spare.
  const keys = countKeys(value, 1)
  const isSound = countColons(text) === keys || countColons(text.replace(STRING, '')) === keys
  return isSound ? value : undefined
}

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g

function countColons(text: string): number {
  let colons = 0
  for (let at = text.indexOf(':'); at >= 0; at = text.indexOf(':', at + 1)) colons++
  return colons
}

function countKeys(value: unknown, depth: number): number {
  if (typeof value !== 'object' || value === null) return 0
  if (depth > MAX_DEPTH) return Number.NaN
  let keys = 0
  if (Array.isArray(value)) for (const item of value) keys += countKeys(item, depth + 1)
  else for (const key in value) keys += 1 + countKeys(value[key as keyof object], depth + 1)
  return keys
}

class Fault {
  readonly offset: number
  readonly detail: string
  readonly remedy: string

  constructor(offset: number, detail: string, remedy: string) {
    this.offset = offset
    this.detail = detail
    this.remedy = remedy
  }
}

const SYNTAX_REMEDY =
  'Correct the JSON there. It takes straight double quotes, and no comments or trailing commas.'

function firstFault(text: string): Fault {
  const open: Set<string>[] = []
  const begin = (offset: number) => {
    if (open.push(new Set()) <= MAX_DEPTH) return
    throw new Fault(offset, `the JSON is nested over ${MAX_DEPTH} deep`, 'Flatten it.')
  }
  const end = () => void open.pop()
  try {
    visit(
      text,
      {
        onObjectBegin: begin,
        onArrayBegin: begin,
        onObjectEnd: end,
        onArrayEnd: end,
        onObjectProperty(key, offset) {
          if (open.at(-1)?.has(key)) {
            throw new Fault(offset, `the key "${key}" is repeated`, 'Keep one of the two.')
          }
          open.at(-1)?.add(key)
        },
        onError(error, offset, length) {
          const fault = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&')
          const found = JSON.stringify(text.slice(offset, offset + Math.min(length, 30)))
          const place = length > 0 ? found : 'the end of the text'
          throw new Fault(
            offset,
            `not valid JSON: ${fault.toLowerCase()} at ${place}`,
            SYNTAX_REMEDY,
          )
        },
      },
      { disallowComments: true },
    )
  } catch (fault) {
    if (fault instanceof Fault) return fault
    throw fault
  }
  return new Fault(0, 'not valid JSON', SYNTAX_REMEDY)
}

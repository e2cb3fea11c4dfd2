import type { JSONPath, Node } from 'jsonc-parser'
import type { ErrorCode } from '../errors/codes.ts'
import { type Location, Refusal } from '../errors/refusal.ts'
import { Lines } from '../text/lines.ts'
import { isSettingsFile, repairRemedy } from '../text/repair-remedy.ts'
import {
  EMPTY_REMEDY,
  firstFault,
  loadPositionParser,
  MAX_DEPTH,
  SYNTAX_REMEDY,
} from './syntax-errors.ts'

export type Field = JSONPath

/** A file's JSON, with what it takes to say where in the file a value stands. */
export class JsonFile<Value = unknown> {
  readonly path: string
  /** Where `value` stands in the text, when it is not the whole of it. */
  readonly #within: Field
  #text: string | ((path: string) => string)
  #value: Value | undefined
  #prepare: ((value: never) => void) | undefined
  #tree: Node | undefined
  #lines: Lines | undefined

  /** A file that is known to be valid. It is read, parsed and given to `prepare` when that is first needed. */
  static deferred<Value>(
    path: string,
    readText: (path: string) => string,
    prepare: (value: Value) => void,
  ): JsonFile<Value> {
    const file = new JsonFile<Value>(path, '', undefined as Value)
    file.#text = readText
    file.#prepare = prepare
    return file
  }

  constructor(path: string, text: string, value: Value, within: Field = []) {
    this.#within = within
    this.path = path
    this.#text = text
    this.#value = value
  }

  get text(): string {
    if (typeof this.#text !== 'string') this.#text = this.#text(this.path)
    return this.#text
  }

  get value(): Value {
    if (this.#value === undefined && this.#prepare) {
      this.#value = JSON.parse(this.text) as Value
      this.#prepare(this.#value as never)
    }
    return this.#value as Value
  }

  /** The place of `field`, or of the nearest value around it where it is missing. */
  locate(fieldOfValue: Field): Location {
    const { findNodeAtLocation, parseTree } = loadPositionParser()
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

  refusal(code: ErrorCode, field: Field, detail: string, remedy: string): Refusal {
    return new Refusal({ code, detail, remedy, location: this.locate(field) })
  }
}

/** Parses strict JSON: no comments, no trailing commas and no repeated keys. */
export function parseJson(text: string, path: string, code: ErrorCode): JsonFile {
  const value = quickParse(text)
  if (value !== undefined) return new JsonFile(path, text, value)
  const { offset, detail, remedy } = firstFault(text)
  const isDamage = isSettingsFile(path) && [SYNTAX_REMEDY, EMPTY_REMEDY].includes(remedy)
  throw new Refusal({
    code,
    detail,
    remedy: isDamage ? repairRemedy(path) : remedy,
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

/** `JSON.parse` takes any depth, but `JSON.stringify` does not. */
export function isTooDeep(value: unknown): boolean {
  return Number.isNaN(countKeys(value, 1))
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

/** The field that a JSON Pointer such as `/checks/0/argv` names. */
export function fieldAt(pointer: string): Field {
  return pointer
    .split('/')
    .slice(1)
    .map((key) =>
      /^(?:0|[1-9]\d*)$/.test(key) ? Number(key) : key.replaceAll('~1', '/').replaceAll('~0', '~'),
    )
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

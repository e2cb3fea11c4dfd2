/** For presets, which read the user's own files to find the login and the provider. */
import { type ParseError, parse } from 'jsonc-parser'
import { Refusal } from '../../../base/errors/refusal.ts'
import { readIfPresent } from '../../../base/files/files.ts'
import { isObject, jsonOrUndefined } from '../../../base/json/json.ts'
import { decodeText } from '../../../base/text/text.ts'

export type Fields = Record<string, unknown>

/** A file that is missing has no settings. One that is damaged might name another provider, so it is refused. */
export function readUserFile(path: string, read: (text: string) => unknown = parseJsonc): Fields {
  const bytes = readIfPresent(path)
  const text = bytes ? decodeText(bytes, path) : ''
  try {
    const value = read(text) ?? {}
    if (isObject(value)) return value
  } catch {
    // A parser's message may quote the key.
  }
  throw loginMissing("this file of the agent's settings cannot be parsed", 'Correct it.', path)
}

/** The object at `keys` below `value`, or an empty one. */
export function fieldsAt(value: unknown, ...keys: string[]): Fields {
  const found = keys.reduce((parent, key) => (isObject(parent) ? parent[key] : undefined), value)
  return isObject(found) ? found : {}
}

/** The strings below any key that is named like a secret. Any header may hold one. */
export function listSecretValues(value: unknown, isSecret = false): string[] {
  if (typeof value === 'string') return isSecret ? [value] : []
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, member]) =>
    listSecretValues(
      member,
      !/^env_/.test(key) && (isSecret || /key|token|secret|access|password|headers/i.test(key)),
    ),
  )
}

/** When a JSON Web Token expires, in milliseconds since 1970. */
export function readExpiry(token: string): number {
  const claims = jsonOrUndefined(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString())
  return Number(fieldsAt(claims).exp) * 1000
}

export function loginMissing(detail: string, remedy: string, path: string): Refusal {
  const location = { path }
  return new Refusal({ code: 'login_missing', reason: 'environment', detail, remedy, location })
}

function parseJsonc(text: string): unknown {
  const errors: ParseError[] = []
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  return errors.length === 0 ? value : false
}

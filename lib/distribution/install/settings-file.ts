/** Reads and edits the JSON settings of an agent. */
import { blankComments, lineEndOf, withValue } from '../../base/json/edit.ts'
import { type Field, isObject, parseJson, prettyJson } from '../../base/json/json.ts'
import { decodeText } from '../../base/text/text.ts'

/** Claude Code silently ignores a file that has comments, so nothing added to it would take effect. */
const STRICT_FILES = ['.mcp.json', '.claude/settings.json', '.claude/settings.local.json']

export interface SettingsFile {
  /** As the agent knows it. */
  name: string
  /** Where links lead from there. */
  path: string
  text: string
}

/** Undefined if it is not set. Refuses a file that is not JSON, or has another kind of value there. */
export function readSetting<Value>(
  { name, path, text }: SettingsFile,
  field: string[],
  fits: (value: unknown) => value is Value,
): Value | undefined {
  const decoded = decodeText(Buffer.from(text), path)
  const json = STRICT_FILES.includes(name) ? decoded : blankTrailingCommas(blankComments(decoded))
  const file = parseJson(json.trimEnd() || '{}', path, 'install_failed')
  const value = field.reduce<unknown>(
    (outer, key) => (isObject(outer) ? outer[key] : outer === undefined ? undefined : null),
    file.value,
  )
  if (value === undefined || fits(value)) return value
  const detail = `${field.join('.')} cannot be set, because the file has a value of the wrong type there`
  const remedy = 'Correct or remove that value, then run the command again.'
  throw file.refusal('install_failed', field, detail, remedy)
}

/** Like `withValue`, but a file with no settings is laid out anew, and begins with those of `blank`. */
export function withSetting(text: string, field: Field, value: unknown, blank = '{}'): string {
  const isEmptyObject = /^\s*{\s*}\s*$/.test(text)
  if (!isEmptyObject && blankComments(text).trim() !== '') return withValue(text, field, value)
  const fresh = prettyJson(JSON.parse(withValue(blank, field, value))).replaceAll(
    '\n',
    lineEndOf(text),
  )
  if (isEmptyObject) return text.replace(/{\s*}/, () => fresh.trimEnd())
  return text.trim() === '' ? fresh : text + lineEndOf(text) + fresh
}

function blankTrailingCommas(json: string): string {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|,(?=\s*[\]}])/g, (token) =>
    token === ',' ? ' ' : token,
  )
}

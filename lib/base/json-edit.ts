import { applyEdits, type FormattingOptions, modify } from 'jsonc-parser'
import type { Field } from './json.ts'

const BOM = '\ufeff'

/** A JSON file's text with one value set, in the manner in which it was saved. -1 adds to an array. */
export function withValue(text: string, field: Field, value: unknown): string {
  const bom = text.startsWith(BOM) ? BOM : ''
  const json = text.slice(bom.length)
  const edits = modify(json, field, value, { formattingOptions: formattingOf(json) })
  return bom + applyEdits(json, edits)
}

export function lineEndOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n'
}

/** The file's own indentation. One that has none, such as a single line, gets none. */
function formattingOf(json: string): FormattingOptions | undefined {
  const indent = /^(?:\t| +)(?=")/m.exec(json)?.[0]
  if (indent === undefined) return undefined
  return { insertSpaces: indent !== '\t', tabSize: indent.length, eol: lineEndOf(json) }
}

import { isDeepStrictEqual } from 'node:util'
import { jsonOrUndefined } from '../../base/json/json.ts'

/** White space, and the Markdown punctuation that a formatter may change. */
const LAYOUT = /[\s*_\\|:>-]/g

/** Whether a formatter could have made one of these Markdown or JSON texts from the other. */
export function differOnlyInLayout(path: string, left: string, right: string): boolean {
  if (!path.endsWith('.json')) return wordsOf(left) === wordsOf(right)
  const value = jsonOrUndefined(left.trim())
  return value !== undefined && isDeepStrictEqual(value, jsonOrUndefined(right.trim()))
}

function wordsOf(text: string): string {
  return text.replace(LAYOUT, '').replaceAll("'", '"')
}

import { isObject, jsonOrUndefined } from '../../../../base/json/json.ts'

/** Each false start costs a pass over the rest of the text. */
const MOST_FALSE_STARTS = 200

/** The last JSON object with a "status" in a model's message, which may have prose or a fence around it. */
export function findResult(text: string): unknown {
  const opening = /\{\s*"/g
  let result: unknown
  let falseStarts = 0
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const end = findClosingBrace(text, found.index)
    const value = end && jsonOrUndefined(text.slice(found.index, end))
    if (end && isObject(value)) {
      if ('status' in value) result = value
      opening.lastIndex = end
    } else if (++falseStarts > MOST_FALSE_STARTS) break
  }
  return result
}

/** The position after it. */
function findClosingBrace(text: string, start: number): number | undefined {
  let [depth, isInString] = [0, false]
  for (let at = start; at < text.length; at++) {
    const character = text[at]
    if (character === '"') isInString = !isInString
    else if (isInString) at += Number(character === '\\')
    else if (character === '{') depth++
    else if (character === '}' && --depth === 0) return at + 1
  }
  return undefined
}

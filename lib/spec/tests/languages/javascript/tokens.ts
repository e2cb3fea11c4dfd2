import jsTokens from 'js-tokens'
import { Code, type Token } from '../../code/code.ts'
import { type Comment, type MarkedCode, markCode } from '../../code/tokenize.ts'

const NO_CODE = /LineTerminator|Comment/
const STRINGS = new Set(['StringLiteral', 'NoSubstitutionTemplate', 'JSXString'])

/** Reads JSX where the file may hold it, since an apostrophe in its text would otherwise start a string. */
export function tokenizeJavascript(text: string, jsx: boolean): MarkedCode {
  const tokens: Token[] = []
  const found: Comment[] = []
  let start = 0
  let startsLine = true
  let last = ''
  for (const { type, value } of jsx ? jsTokens(text, { jsx }) : jsTokens(text)) {
    if (type === 'WhiteSpace') {
      start += value.length
      continue
    }
    // What looked like an element was a generic, such as `<T,>() => …`, and would hide the rest.
    if (type === 'JSXInvalid') return tokenizeJavascript(text, false)
    if (type === 'IdentifierName' || type === 'Punctuator')
      tokens.push({ value, start, isString: false })
    else if (type === 'JSXText') {
      for (const word of value.matchAll(/[^\s()[\]{}]+/g))
        tokens.push({ value: word[0], start: start + word.index })
    } else if (type.startsWith('Template')) tokens.push(...splitTemplatePart(value, start))
    else if (!NO_CODE.test(type)) tokens.push({ value, start, isString: STRINGS.has(type) })
    else if (startsLine && type.endsWith('LineComment'))
      found.push({ text: value, start, before: tokens.length })
    startsLine = type === 'LineTerminatorSequence'
    start += value.length
    last = type
  }
  if (last === 'JSXText') return tokenizeJavascript(text, false)
  return markCode(new Code(text, tokens), found)
}

/** Makes tokens of the braces of `${…}`, so that they pair as any others do. */
function splitTemplatePart(part: string, start: number): Token[] {
  const from = part.startsWith('}') ? 1 : 0
  const to = part.endsWith('${') ? part.length - 1 : part.length
  return [
    { value: part.slice(0, from), start },
    { value: part.slice(from, to), start: start + from },
    { value: part.slice(to), start: start + to },
  ].filter(({ value }) => value !== '')
}

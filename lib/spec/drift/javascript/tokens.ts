import jsTokens from 'js-tokens'

export interface CodeToken {
  type: string
  value: string
  offset: number
}

const NO_CODE = new Set([
  ...['WhiteSpace', 'LineTerminatorSequence', 'HashbangComment'],
  ...['SingleLineComment', 'MultiLineComment'],
])

/** Enough to hold `require.resolve('name',`. */
const TOKENS_AFTER = 6

/**
 * The tokens of code up to `lastOffset`, and a few more. Most files import only at their top, and
 * the rest of them is never split.
 */
export function tokenizeUpTo(text: string, lastOffset: number, jsx: boolean): CodeToken[] {
  const tokens: CodeToken[] = []
  let offset = 0
  let spare = TOKENS_AFTER
  let hasElement = false
  for (const { type, value } of jsx ? jsTokens(text, { jsx }) : jsTokens(text)) {
    // What looked like an element was a generic, such as `<T,>() => …`, and would hide the rest.
    if (type === 'JSXInvalid') return tokenizeUpTo(text, lastOffset, false)
    if (type === 'JSXPunctuator') hasElement = true
    if (!NO_CODE.has(type)) {
      tokens.push({ type, value, offset })
      if (offset > lastOffset && --spare <= 0 && !hasElement) return tokens
    }
    offset += value.length
  }
  return tokens.at(-1)?.type === 'JSXText' ? tokenizeUpTo(text, lastOffset, false) : tokens
}

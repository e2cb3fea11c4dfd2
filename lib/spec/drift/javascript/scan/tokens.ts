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
 * The tokens of code up to `lastOffset`, to the end of a call that starts there, and a few more. Most
 * files import only at their top, and the rest of them is never split.
 */
export function tokenizeUpTo(
  text: string,
  lastOffset: number,
  jsx: boolean,
): Record<'tokens' | 'docComments', CodeToken[]> {
  const tokens: CodeToken[] = []
  const docComments: CodeToken[] = []
  let offset = 0
  let spare = TOKENS_AFTER
  let depth = 0
  let hasElement = false
  for (const { type, value } of jsx ? jsTokens(text, { jsx }) : jsTokens(text)) {
    // What looked like an element was a generic, such as `<T,>() => …`, and would hide the rest.
    if (type === 'JSXInvalid') return tokenizeUpTo(text, lastOffset, false)
    if (type === 'JSXPunctuator') hasElement = true
    if (!NO_CODE.has(type)) {
      tokens.push({ type, value, offset })
      if (offset > lastOffset && !hasElement) {
        if (value === '(') depth++
        else if (value === ')') depth--
        else if (depth <= 0 && --spare <= 0) return { tokens, docComments }
      }
    } else if (type === 'MultiLineComment' && value.startsWith('/**')) {
      docComments.push({ type, value, offset })
    }
    offset += value.length
  }
  if (tokens.at(-1)?.type === 'JSXText') return tokenizeUpTo(text, lastOffset, false)
  return { tokens, docComments }
}

/** The text of a string, or of a template that has no substitution. */
export function literalOf(token: CodeToken | undefined): string | undefined {
  const isLiteral = token?.type === 'StringLiteral' || token?.type === 'NoSubstitutionTemplate'
  return isLiteral ? token.value.slice(1, -1).replaceAll('\\\\', '/') : undefined
}

const NESTING: Record<string, number> = { '(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1 }

/** The tokens from `start` up to the comma or bracket that ends the expression, but no more than `most`. */
export function expressionAt(tokens: CodeToken[], start: number, most: number): CodeToken[] {
  let depth = 0
  let end = start
  for (; end < tokens.length && end < start + most; end++) {
    const { type, value } = tokens[end] as CodeToken
    if (type === 'TemplateHead') depth++
    else if (type === 'TemplateTail') depth--
    else if (type === 'Punctuator') depth += NESTING[value] ?? 0
    if (depth < 0 || (depth === 0 && value === ',')) break
  }
  return tokens.slice(start, end)
}

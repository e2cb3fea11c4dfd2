import { Code, type Token } from './code.ts'
import { parseBlockMarks, parseCommentMark } from './comment.ts'
import type { Mark } from './mark.ts'

export interface MarkedCode {
  code: Code
  /** Each `verifies` comment, with the token that follows it. */
  comments: { mark: Mark; before: number }[]
}

export interface Syntax {
  /** Comments, then strings, then any other token. */
  pattern: RegExp
  hasNestedComments: boolean
}

export const SLASH_COMMENT = /\/\/.*|\/\*/
export const QUOTED = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?/
export const CHARACTER = /'(?:\\.[^'\n]{0,8}|[^'\\\n]{1,2})'/
const OTHER = /[\w$\x80-\uffff]+|&&|\|\||[=!]=|[-=]>|::|\S/

export function defineSyntax(
  comment: RegExp,
  strings: RegExp[],
  options: { hasNestedComments?: boolean; whole?: RegExp } = {},
): Syntax {
  const { hasNestedComments = false, whole = OTHER } = options
  const string = strings.map(({ source }) => source).join('|')
  return {
    pattern: new RegExp(`(${comment.source})|(${string})|${whole.source}|${OTHER.source}`, 'g'),
    hasNestedComments,
  }
}

export function tokenize(text: string, { pattern, hasNestedComments }: Syntax): MarkedCode {
  const tokens: Token[] = []
  const found: Comment[] = []
  let end = 0
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { 0: value, 1: comment, 2: string, index: start } = match
    if (!comment) tokens.push({ value, start, isString: string !== undefined })
    else {
      if (comment === '/*') pattern.lastIndex = endOfComment(text, start, hasNestedComments)
      if (end === 0 || text.slice(end, start).includes('\n'))
        found.push({ text: text.slice(start, pattern.lastIndex), start, before: tokens.length })
    }
    end = pattern.lastIndex
  }
  return markCode(new Code(text, tokens), found)
}

/** A comment that starts its line. */
export interface Comment {
  text: string
  start: number
  before: number
}

export function markCode(code: Code, found: Comment[]): MarkedCode {
  const comments = found.flatMap(({ text, start, before }) => {
    const line = code.lineAt(start)
    const marks = text.startsWith('/*')
      ? parseBlockMarks(text, line)
      : [parseCommentMark(text, line)]
    return marks.flatMap((mark) => (mark ? { mark, before } : []))
  })
  return { code, comments }
}

function endOfComment(text: string, start: number, nests: boolean): number {
  const edge = nests ? /\/\*|\*\//g : /\*\//g
  edge.lastIndex = start + 2
  for (let depth = 1; depth > 0; ) {
    const match = edge.exec(text)
    if (!match) return text.length
    depth += match[0] === '/*' ? 1 : -1
  }
  return edge.lastIndex
}

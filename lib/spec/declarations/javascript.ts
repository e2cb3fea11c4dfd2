import jsTokens, { type Token } from 'js-tokens-10'
import { commentMark } from './comment.ts'
import type { Mark } from './declaration.ts'

const TEST_FUNCTIONS = new Set(['it', 'test', 'describe'])

/** What may follow one of them in a test. `test.beforeEach(…)` and `test.use(…)` are none. */
const MODIFIERS = new Set([
  ...['each', 'for', 'only', 'skip', 'todo', 'if', 'skipIf', 'runIf', 'describe'],
  ...['concurrent', 'sequential', 'serial', 'parallel', 'fail', 'fails', 'failing', 'fixme'],
])

const NO_CODE = /WhiteSpace|LineTerminator|Comment/
const LITERAL = /^(?:StringLiteral|NoSubstitutionTemplate)$/

/** The marks of a JavaScript or TypeScript file, each for the next `it`, `test` or `describe`. */
export function javascriptMarks(text: string): Mark[] {
  const code: Token[] = []
  const marks: { mark: Mark; before: number }[] = []
  let line = 1
  let startsLine = true
  // JSX is left off: there, a generic such as `<T,>() => …` would swallow the rest of the file.
  for (const token of jsTokens(text)) {
    const { type, value } = token
    const mark = startsLine && type === 'SingleLineComment' && commentMark(value, line)
    if (mark) marks.push({ mark, before: code.length })
    if (!NO_CODE.test(type)) code.push(token)
    if (type !== 'WhiteSpace') startsLine = type === 'LineTerminatorSequence'
    if (value.includes('\n')) line += value.split('\n').length - 1
  }

  let at = 0
  return marks.map(({ mark, before }) => {
    for (at = Math.max(at, before); at < code.length; at++) {
      const name = testAt(code, at)
      if (name !== undefined) return { ...mark, name }
    }
    return mark
  })
}

/** The title of the test whose call starts at `start`, if one does. */
function testAt(code: Token[], start: number): string | undefined {
  const word = (at: number) => code[at]?.value ?? ''
  if (!TEST_FUNCTIONS.has(word(start)) || word(start - 1) === 'function') return undefined

  // In `test.each(rows)('title', …)` the title is in the last pair of brackets.
  let opening: number | undefined
  for (let at = start + 1; ; ) {
    if (word(at) === '.' && MODIFIERS.has(word(at + 1))) at += 2
    else if (word(at) === '<') at = endOfTypeArguments(code, at)
    else if (word(at).startsWith('`')) at = endOfGroup(code, at)
    else if (word(at) === '(') [opening, at] = [at, endOfGroup(code, at)]
    else break
  }
  if (opening === undefined) return undefined

  let end = opening + 1
  while (!['', ',', ')'].includes(word(end))) end = endOfGroup(code, end)
  // `t.test('title', …)` is a test, and `pattern.test(text)` is not.
  if (word(start - 1).endsWith('.') && word(end) !== ',') return undefined
  return titleOf(code.slice(opening + 1, end)) || word(start)
}

/** A title that is worked out at run time is given as it is written. */
function titleOf(argument: Token[]): string {
  const written = argument.map(({ value }) => value).join('')
  const isLiteral = argument.length === 1 && LITERAL.test(argument[0]?.type ?? '')
  return isLiteral ? written.slice(1, -1).replace(/\\(['"`\\])/g, '$1') : written
}

/** The position after the token at `start`, or after all that it opens. */
function endOfGroup(code: Token[], start: number): number {
  return endOfNesting(code, start, ({ type, value }) => {
    if (type === 'TemplateHead' || ['(', '[', '{'].includes(value)) return 1
    return type === 'TemplateTail' || [')', ']', '}'].includes(value) ? -1 : 0
  })
}

function endOfTypeArguments(code: Token[], start: number): number {
  return endOfNesting(code, start, ({ value }) => {
    return /^>+$/.test(value) ? -value.length : Number(value === '<')
  })
}

function endOfNesting(code: Token[], start: number, stepOf: (token: Token) => number): number {
  let depth = 0
  for (let at = start; at < code.length; at++) {
    depth += stepOf(code[at] as Token)
    if (depth <= 0) return at + 1
  }
  return code.length
}

import jsTokens, { type Token } from 'js-tokens'
import { parseCommentMark } from './comment.ts'
import { LONGEST_NAME, type Mark } from './declaration.ts'

const TEST_FUNCTIONS = new Set(['it', 'test', 'describe'])

/** What may follow a test function's name in a test call. `test.beforeEach(…)` and `test.use(…)` are not tests. */
const MODIFIERS = new Set([
  ...['each', 'for', 'only', 'skip', 'todo', 'if', 'skipIf', 'runIf', 'describe'],
  ...['concurrent', 'sequential', 'serial', 'parallel', 'fail', 'fails', 'failing', 'fixme'],
])

const OPENING = new Set('([{')
const CLOSING = new Set(')]}')

/** The most tokens that type arguments may have. */
const LONGEST_TYPE = 200

const NO_CODE = /WhiteSpace|LineTerminator|Comment/
const LITERAL = /^(?:StringLiteral|NoSubstitutionTemplate)$/

/**
 * Finds the `verifies` comments of a JavaScript or TypeScript file. Each applies to the next `it`,
 * `test` or `describe`.
 */
export function findJavascriptMarks(text: string): Mark[] {
  const code: Token[] = []
  const marks: { mark: Mark; before: number }[] = []
  let line = 1
  let startsLine = true
  // JSX is left off: there, a generic such as `<T,>() => …` would swallow the rest of the file.
  for (const token of jsTokens(text)) {
    const { type, value } = token
    const mark = startsLine && type === 'SingleLineComment' && parseCommentMark(value, line)
    if (mark) marks.push({ mark, before: code.length })
    if (!NO_CODE.test(type)) code.push(token)
    if (type !== 'WhiteSpace') startsLine = type === 'LineTerminatorSequence'
    if (value.includes('\n')) line += value.split('\n').length - 1
  }

  const groupEnds = groupEndsIn(code)
  let at = -1
  let name: string | undefined
  return marks.map(({ mark, before }) => {
    if (at < before) [at, name] = [before - 1, undefined]
    while (name === undefined && ++at < code.length) name = testAt(code, groupEnds, at)
    return { ...mark, name }
  })
}

/** The title of the test whose call starts at `start`, if one does. */
function testAt(code: Token[], groupEnds: Map<number, number>, start: number): string | undefined {
  const word = (at: number) => code[at]?.value ?? ''
  const after = (at: number) => groupEnds.get(at) ?? at + 1
  if (!TEST_FUNCTIONS.has(word(start)) || word(start - 1) === 'function') return undefined

  // In `test.each(rows)('title', …)` the title is in the last pair of brackets.
  let opening: number | undefined
  for (let at = start + 1; ; ) {
    if (word(at) === '.' && MODIFIERS.has(word(at + 1))) at += 2
    else if (word(at) === '<') at = endOfTypeArguments(code, at)
    else if (word(at).startsWith('`')) at = after(at)
    else if (word(at) === '(') [opening, at] = [at, after(at)]
    else break
  }
  if (opening === undefined) return undefined

  let end = opening + 1
  while (!['', ',', ')'].includes(word(end))) end = after(end)
  // `t.test('title', …)` is a test, and `pattern.test(text)` is not.
  if (word(start - 1).endsWith('.') && word(end) !== ',') return undefined
  const argument = code.slice(opening + 1, Math.min(end, opening + 1 + LONGEST_NAME))
  return titleOf(argument).slice(0, LONGEST_NAME) || word(start)
}

/** A title that is computed at run time is returned as its source text. */
function titleOf(argument: Token[]): string {
  const written = argument.map(({ value }) => value).join('')
  const isLiteral = argument.length === 1 && LITERAL.test(argument[0]?.type ?? '')
  return isLiteral ? written.slice(1, -1).replace(/\\(['"`\\])/g, '$1') : written
}

/** For the position of each opening bracket, the position after the one that closes it. */
function groupEndsIn(code: Token[]): Map<number, number> {
  const ends = new Map<number, number>()
  const open: number[] = []
  code.forEach(({ type, value }, at) => {
    if (type === 'TemplateHead' || OPENING.has(value)) open.push(at)
    if (type === 'TemplateTail' || CLOSING.has(value)) ends.set(open.pop() ?? -1, at + 1)
  })
  for (const at of open) ends.set(at, code.length)
  return ends
}

/** A `<` with no `>` soon after it is a comparison, not the start of type arguments. */
function endOfTypeArguments(code: Token[], start: number): number {
  let depth = 0
  for (const [offset, { value }] of code.slice(start, start + LONGEST_TYPE).entries()) {
    depth += /^>+$/.test(value) ? -value.length : Number(value === '<')
    if (depth <= 0) return start + offset + 1
  }
  return code.length
}

/** Recognises the calls that define a test or a group. */
import { type Code, contentOf, type Range } from '../../code/code.ts'
import { not, truthOf } from '../../code/conditions.ts'
import { type Skip, skipWhen, strongest } from '../../code/outline.ts'

/** What a function such as `it`, `describe.skip` or `test.each(rows)` does with the test that it is given. */
export interface Definer {
  isGroup?: boolean
  isOnly?: boolean
  isTable?: boolean
  skip?: Skip
}

export interface Chain extends Definer {
  /** The last bracket, which holds the title. Undefined when the function is not called. */
  opening?: number
  end: number
}

const SKIPPED: Definer = { skip: 'always' }
const GROUP: Definer = { isGroup: true }

const DEFINERS: Record<string, Definer> = {
  ...{ it: {}, test: {}, specify: {}, describe: GROUP, suite: GROUP, context: GROUP },
  ...{ xit: SKIPPED, xtest: SKIPPED, xspecify: SKIPPED, fit: { isOnly: true } },
  xdescribe: { ...GROUP, ...SKIPPED },
  xcontext: { ...GROUP, ...SKIPPED },
  fdescribe: { ...GROUP, isOnly: true },
}

const USUAL_DEFINERS = Object.entries(DEFINERS)

/** What may follow a test function's name. `test.beforeEach(…)` and `test.use(…)` are not tests. */
const MODIFIERS = new Map<string, Definer>(
  Object.entries({
    ...{ skip: SKIPPED, todo: SKIPPED, fixme: SKIPPED, ignore: SKIPPED },
    ...{ fail: SKIPPED, fails: SKIPPED, failing: SKIPPED, expectFailure: SKIPPED },
    ...{ each: { isTable: true }, for: { isTable: true }, only: { isOnly: true }, describe: GROUP },
    ...{ concurrent: {}, sequential: {}, serial: {}, parallel: {}, shuffle: {} },
    ...{ if: {}, skipIf: {}, runIf: {}, todoIf: {} },
  }),
)

/** The most tokens that type arguments, or the value of an alias, may have. */
const LONGEST_PHRASE = 200

/** The functions that define tests in this file, under the names that it gives them. */
export function findDefiners(code: Code): Map<string, Definer> {
  const definers = new Map(USUAL_DEFINERS)
  for (let at = 0; at < code.length; at++) {
    const word = code.word(at)
    if (word === 'as' && code.word(code.parent(at) - 1) === 'import') {
      const imported = definers.get(code.word(at - 1))
      if (imported) definers.set(code.word(at + 1), imported)
    } else if (word === 'import' && code.word(at + 2) === 'from') {
      if (/^.(?:ava|node:test|tape).$/.test(code.word(at + 3))) definers.set(code.word(at + 1), {})
    } else if (word === 'const' && code.word(at + 2) === '=') {
      const definer = definerOfExpression(code, at + 3, definers)
      if (definer) definers.set(code.word(at + 1), definer)
    }
  }
  return definers
}

/** Reads `test.skip`, `test.extend(…)` and `isSlow ? test.skip : test`. */
export function definerOfExpression(
  code: Code,
  from: number,
  definers: Map<string, Definer>,
): Definer | undefined {
  const uncalled = (at: number) => {
    const base = definers.get(code.word(at))
    const chain = base && readChain(code, at + 1, base)
    if (!chain || chain.opening !== undefined) return undefined
    const isExtended = code.word(chain.end) === '.' && code.word(chain.end + 1) === 'extend'
    const isWhole =
      /^(?:[;:)]|as)$/.test(code.word(chain.end)) ||
      (code.startsLine(chain.end) && code.isName(chain.end))
    return isExtended || isWhole ? chain : undefined
  }
  const whole = uncalled(from)
  if (whole) return whole
  let mark = from
  for (; code.word(mark) !== '?'; mark = code.after(mark)) {
    if (mark > from + LONGEST_PHRASE || /^(?:[;,)}]|=>|const|)$/.test(code.word(mark)))
      return undefined
  }
  const first = uncalled(mark + 1)
  const second = first && uncalled(first.end + 1)
  if (!first || !second) return undefined
  const truth = truthOf(code, { from, to: mark })
  if (truth !== undefined) return truth ? first : second
  return { isGroup: first.isGroup, skip: first.skip === second.skip ? first.skip : 'sometimes' }
}

/** Follows the modifiers and brackets from `start`, which is just after the function's name. */
export function readChain(code: Code, start: number, base: Definer): Chain {
  const { isGroup, isOnly, isTable, skip } = base
  const chain: Chain = { isGroup, isOnly, isTable, skip, opening: undefined, end: start }
  for (let at = start; at < code.length; chain.end = at) {
    const word = code.word(at)
    const name =
      word === '.'
        ? code.word(at + 1)
        : word === '[' && code.isString(at + 1)
          ? contentOf(code.word(at + 1))
          : ''
    const modifier = MODIFIERS.get(name)
    if (modifier) {
      Object.assign(chain, modifier)
      at = word === '.' ? at + 2 : code.after(at)
      if (code.word(at) === '<') at = endOfTypeArguments(code, at)
      const takesArgument = (modifier.isTable || /if$/i.test(name)) && code.word(at) === '('
      if (!takesArgument) continue
      chain.skip = strongest(chain.skip, skipByArgument(code, name, code.inside(at)))
      at = code.after(at)
    } else if (word === '<') at = endOfTypeArguments(code, at)
    else if (word.startsWith('`')) at = endOfTemplate(code, at)
    else return word === '(' ? { ...chain, opening: at, end: code.after(at) } : chain
  }
  return chain
}

function skipByArgument(code: Code, modifier: string, argument: Range): Skip | undefined {
  if (modifier === 'each' || modifier === 'for') {
    const hasNoRows = code.word(argument.from) === '[' && argument.to === argument.from + 2
    return hasNoRows ? 'always' : undefined
  }
  const truth = truthOf(code, argument)
  return skipWhen(modifier === 'if' || modifier === 'runIf' ? not(truth) : truth)
}

function endOfTemplate(code: Code, start: number): number {
  let at = start
  while (code.word(at).endsWith('$') && code.word(at + 1) === '{') at = code.after(at + 1)
  return at + 1
}

/** A `<` with no `>` soon after it is a comparison, not the start of type arguments. */
function endOfTypeArguments(code: Code, start: number): number {
  let depth = 0
  for (let at = start; at < start + LONGEST_PHRASE; at++) {
    const word = code.word(at)
    depth += /^>+$/.test(word) ? -word.length : Number(word === '<')
    if (depth <= 0) return at + 1
  }
  return code.length
}

export interface Callback {
  /** The first token of its first parameter. */
  parameter: number
  /** The brace of its block, or the `=>` before its expression. */
  body: number
}

/** The function that an argument is, if it is written in place. */
export function callbackIn(code: Code, { from, to }: Range): Callback | undefined {
  const start = code.word(from) === 'async' ? from + 1 : from
  let parameter = start
  for (let at = start; at < to; at = code.after(at)) {
    const word = code.word(at)
    if (word === '(' && parameter === start) parameter = at + 1
    if (word === '=>') return { parameter, body: code.word(at + 1) === '{' ? at + 1 : at }
    if (word === '{' && code.word(start) === 'function') return { parameter, body: at }
  }
  return undefined
}

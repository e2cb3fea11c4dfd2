import { type Code, contentOf, type Range } from '../../code/code.ts'
import { any, not, type Truth, truthOf } from '../../code/conditions.ts'
import { LONGEST_NAME } from '../../code/mark.ts'
import {
  addSkip,
  type Outline,
  type Skip,
  skipWhen,
  strongest,
  type TestNode,
} from '../../code/outline.ts'
import { isReached, passesGuards, returnsAtOnce } from '../../code/reach.ts'
import {
  type Callback,
  type Chain,
  callbackIn,
  type Definer,
  definerOfExpression,
  findDefiners,
  readChain,
} from './calls.ts'
import { tokenizeJavascript } from './tokens.ts'

interface Call extends TestNode {
  opening: number
  callback?: Callback
  isOnly: boolean
  parent?: Call
}

interface File {
  code: Code
  definers: Map<string, Definer>
  /** The test runners that it imports. */
  runners: Set<string>
}

const RUNNER = /^.(node:test|ava|(?:.*\/)?tap(?:\.js)?).$/
const AFTER_CALLEE = new Set('.([<')
const SKIPPING_CALLS = new Set(['skip', 'todo', 'fixme', 'fail', 'pending'])
const HOOK = /^before(?:Each|All)?$/
const SKIPPING_OPTIONS = ['skip', 'todo', 'fails', 'expectFailure', 'ignore']

/** Reads JavaScript or TypeScript. A declaration applies to the next test or group. */
export function readJavascript(text: string, path: string): Outline {
  const { code, comments } = tokenizeJavascript(
    text,
    !/\.[cm]?ts$/i.test(path) && /<\/|\/>/.test(text),
  )
  const file = { code, definers: findDefiners(code), runners: runnersOf(code) }
  const nodes: Call[] = []
  const outline: Outline = { code, nodes, marks: [], style: { hasBareKeys: true } }
  let around: Call | undefined
  for (let at = 0; at < code.length; at++) {
    if (!AFTER_CALLEE.has(code.word(at + 1)) && code.word(at) !== '(') continue
    while (around && around.to <= at) around = around.parent
    const skip = skipCalledAt(file, at, around)
    if (skip !== false) addSkip(around ?? outline, skip)
    const call = skip === false && callAt(file, at, around)
    if (!call) continue
    nodes.push(call)
    around = call
    at = call.opening
  }
  // These runners obey `.only` just when a flag asks for it.
  skipBesideOnly(
    nodes,
    file.runners.has('node:test') || file.runners.has('tap') ? 'sometimes' : 'always',
  )

  let next = 0
  outline.marks = comments.map(({ mark, before }) => {
    while ((nodes[next]?.from ?? before) < before) next++
    return Object.assign(mark, { node: nodes[next], name: nodes[next]?.name })
  })
  return outline
}

function runnersOf(code: Code): Set<string> {
  const runners = new Set<string>()
  for (let at = 0; at < code.length; at++) {
    if (code.word(at - 1) !== 'from' && code.word(at - 2) !== 'require') continue
    const runner = RUNNER.exec(code.word(at))?.[1]
    if (runner) runners.add(runner.includes('tap') ? 'tap' : runner)
  }
  return runners
}

function chainAt({ code, definers, runners }: File, at: number): Chain | undefined {
  const word = code.word(at)
  if (word === '(' && code.word(code.after(at)) === '(') {
    const chosen = definerOfExpression(code, at + 1, definers)
    return chosen && readChain(code, code.after(at), chosen)
  }
  const isTapMethod =
    runners.has('tap') && /^(?:t|tap)$/.test(word) && /^(?:skip|todo|only)$/.test(code.word(at + 2))
  const base = isTapMethod ? {} : definers.get(word)
  if (!base || code.word(at - 1) === 'function' || code.word(at - 1) === 'new') return undefined
  return readChain(code, at + 1, base)
}

function callAt(file: File, at: number, parent: Call | undefined): Call | undefined {
  const { code, runners } = file
  const chain = chainAt(file, at)
  if (chain?.opening === undefined) return undefined
  const { opening, end, isGroup = false } = chain
  const given = code.argumentsAt(opening)
  const [first = { from: opening + 1, to: opening + 1 }] = given
  const callback = given.map((argument) => callbackIn(code, argument)).findLast(Boolean)
  const hasText = /^['"`]/.test(code.word(first.from))
  const isMember = code.word(at - 1).endsWith('.')
  const isMethod =
    (code.word(end) === '{' && !code.startsLine(end)) || code.word(first.from + 1) === ':'
  // `t.test('title', …)` is a test, and `pattern.test(text)` is not.
  if (isMethod || (isMember && given.length < 2)) return undefined
  const isEveryday = /^(?:context|suite|specify|fit)$/.test(code.word(at))
  if (isEveryday && (isMember || !(callback || (hasText && given.length > 1)))) return undefined

  const hasTitle = !callbackIn(code, first) && code.word(first.from) !== '{'
  const title = hasTitle ? first : { from: first.from, to: first.from }
  const isLiteral = title.to === title.from + 1 && code.isString(title.from)
  const options = given
    .slice(0, 3)
    .filter(({ from }) => code.word(from) === '{' && !runners.has('ava'))
  const option = (name: string) => any(options.map(({ from }) => optionOf(code, from, name)))
  const isPending =
    /^(?:it|specify)$/.test(code.word(at)) && given.length === 1 && hasText && runners.size === 0
  let from = at
  while (code.word(from - 1).endsWith('.') && code.isName(from - 2)) from -= 2
  return {
    from,
    to: end,
    opening,
    callback,
    parent,
    isGroup,
    // In AVA's `test(macro, input)` the first argument names the test, but it is code too.
    title: hasText || callback ? title : { from: title.from, to: title.from },
    name: nameOf(code, title, isLiteral) || code.word(at),
    isComputed: !isLiteral || chain.isTable,
    isCollected: callback !== undefined || (!isMember && (hasText || given.length > 1)),
    isOnly: chain.isOnly ?? option('only') === true,
    skip: strongest(
      chain.skip,
      skipWhen(any(SKIPPING_OPTIONS.map(option))),
      skipWhen(not(passesGuards(code, from, parent?.callback?.body ?? parent?.opening ?? -1))),
      skipWhen(isPending || returnsAtOnce(code, callback?.body ?? -1)),
    ),
  }
}

/** A title that is computed at run time is returned as its source text. */
function nameOf(code: Code, { from, to }: Range, isLiteral: boolean): string {
  const written = code.words({ from, to: Math.min(to, from + LONGEST_NAME) }).join('')
  return isLiteral ? contentOf(written) : written
}

function optionOf(code: Code, brace: number, name: string): Truth {
  const entry = code
    .split(code.inside(brace), ',')
    .find(({ from }) => code.word(from).replace(/['"]/g, '') === name)
  if (!entry) return false
  return truthOf(code, entry.to > entry.from + 1 ? { from: entry.from + 2, to: entry.to } : entry)
}

/**
 * The effect of a call such as `t.skip()`, `this.skip()` or Playwright's `test.skip(condition)`.
 * False if no such call starts at `at`.
 */
function skipCalledAt(file: File, at: number, around: Call | undefined): Skip | undefined | false {
  const { code, definers, runners } = file
  const isMethod = code.word(at + 1) === '.'
  const name = code.word(isMethod ? at + 2 : at)
  if (!SKIPPING_CALLS.has(name)) return false
  const opening = at + (isMethod ? 3 : 1)
  if (code.word(opening) !== '(' || code.word(at - 1) === '.') return false
  const [first, second, third] = code.argumentsAt(opening)
  const isText = (range: Range) => /^['"`]/.test(code.word(range.from))
  if (third || (second && !isText(second))) return false

  const callback = hookAround(code, at, around) ?? around?.callback
  const parameter = callback ? code.word(callback.parameter) : ''
  if (isMethod && definers.has(code.word(at)) && code.word(at) !== parameter) {
    if (name === 'todo' || runners.size > 0 || (first && isText(first))) return false
  } else if (!callback || name === 'fail') return false
  else if (
    isMethod
      ? ![parameter, 'this'].includes(code.word(at))
      : name !== 'pending' && parameter !== '{'
  )
    return false
  else if (runners.has('tap') && first) return false
  const condition = !first || isText(first) || runners.has('node:test') || truthOf(code, first)
  const reached = isReached(code, at, callback?.body ?? -1)
  return skipWhen(condition === false ? false : reached && condition)
}

/** The function of the `before` hook that holds `at`. A skip in there applies to the whole group. */
function hookAround(code: Code, at: number, around: Call | undefined): Callback | undefined {
  let opening = code.parent(at)
  for (let depth = 0; depth < 8 && opening > (around?.opening ?? -1); depth++) {
    if (HOOK.test(code.word(opening - 1))) return callbackIn(code, code.inside(opening))
    opening = code.parent(opening)
  }
  return undefined
}

function skipBesideOnly(calls: Call[], skip: Skip): void {
  const chosen = new Set<Call | undefined>()
  const narrowed = new Set<Call | undefined>()
  for (const call of calls.toReversed()) {
    if (!(call.isOnly && call.skip !== 'always') && !narrowed.has(call)) continue
    chosen.add(call)
    narrowed.add(call.parent)
  }
  for (const call of calls) if (narrowed.has(call.parent) && !chosen.has(call)) addSkip(call, skip)
}

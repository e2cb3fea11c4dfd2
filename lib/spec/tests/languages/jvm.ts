import type { Code, Range } from '../code/code.ts'
import { all, any, not, type Truth, truthOf } from '../code/conditions.ts'
import { addSkip, DEEPEST, type Outline, skipWhen, type TestNode } from '../code/outline.ts'
import { placeComments } from '../code/place-comments.ts'
import { isReached, returnsAtOnce } from '../code/reach.ts'
import {
  CHARACTER,
  defineSyntax,
  type MarkedCode,
  QUOTED,
  SLASH_COMMENT,
  tokenize,
} from '../code/tokenize.ts'

/** A class or a method. */
interface Member extends Range {
  nameAt: number
  isClass: boolean
  /** The brace of its block, or -1. */
  body: number
}

const JAVA = defineSyntax(SLASH_COMMENT, [
  /"""[\s\S]*?(?:(?<!\\)(?:\\\\)*"""|$)/,
  QUOTED,
  CHARACTER,
])
const KOTLIN = defineSyntax(
  SLASH_COMMENT,
  [/"""[\s\S]*?(?:"{3,}|$)/, /"(?:[^"\\\n$]+|\\.|\$\{[^{}\n]{0,200}\}|\$)*"?/, CHARACTER],
  { hasNestedComments: true, whole: /`[^`\n]{1,500}`/ },
)

const CLASS = /^(?:class|interface|object|enum|record)$/
const KOTLIN_MODIFIER =
  /^(?:public|private|protected|internal|open|abstract|final|override|suspend|inner|data|inline|actual|companion)$/
const TEST = /^(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory|Property)$/
const SET_UP = /^Before(?:Each|All|Class|Method|Test)?$/
const CONDITIONAL = /^(?:Disabled|Enabled)(?:If|On|For|In)/

export function tokenizeJava(text: string): MarkedCode {
  return tokenize(text, JAVA)
}

/** Reads Java or Kotlin, with JUnit, TestNG or kotlin.test. */
export function readJvm(text: string, path: string): Outline {
  const isKotlin = !/\.java$/i.test(path)
  const marked = tokenize(text, isKotlin ? KOTLIN : JAVA)
  const { code } = marked
  const nodes: TestNode[] = []
  const notes: Range[] = []

  const readBlock = (range: Range, parent: TestNode | undefined, depth: number) => {
    for (const member of (isKotlin ? kotlinMembers : javaMembers)(code, range)) {
      const { from, to, nameAt, isClass, body } = member
      const annotations = annotationsOf(code, member)
      const has = (pattern: RegExp) => annotations.some(({ name }) => pattern.test(name))
      const name = code.word(nameAt).replaceAll('`', '')
      const isJunit3 =
        name.startsWith('test') &&
        code.word(nameAt - 2) === 'public' &&
        code.word(nameAt + 2) === ')' &&
        code.word(parent?.title.to ?? -1) === 'extends' &&
        !/\borg\.(?:junit|testng)/.test(header)
      const node: TestNode = {
        ...{ from, to, name, parent, isGroup: isClass, title: { from: nameAt, to: nameAt + 1 } },
        isCollected: !isClass && (has(TEST) || isJunit3),
        skip: skipWhen(
          any([...annotations.map((each) => disables(code, each)), returnsAtOnce(code, body)]),
        ),
      }
      nodes.push(node)
      for (const each of annotations) if (each.name === 'DisplayName') notes.push(each)
      if (!isClass)
        addSkip(has(SET_UP) && parent ? parent : node, skipWhen(assumptionsFail(code, member)))
      else if (body >= 0 && depth < DEEPEST) readBlock(code.inside(body), node, depth + 1)
    }
  }
  const header = text.slice(0, text.search(/\bclass\b/) + 1)
  readBlock({ from: 0, to: code.length }, undefined, 0)
  return { ...placeComments(marked, nodes), notes }
}

function* javaMembers(code: Code, range: Range): Iterable<Member> {
  let member = { from: range.from, nameAt: -1, isClass: false }
  let isField = false
  for (let at = range.from; at < range.to; at = code.after(at)) {
    const word = code.word(at)
    if (word === '@' && code.word(at + 1) !== 'interface')
      at = code.before(endOfAnnotation(code, at))
    else if (word === '{' || word === ';') {
      if (word === '{' && member.nameAt >= 0) yield { ...member, to: code.after(at), body: at }
      member = { from: code.after(at), nameAt: -1, isClass: false }
      isField = false
    } else if (member.nameAt >= 0 || isField) continue
    else if (word === '=') isField = true
    else if (CLASS.test(word) && code.isName(at + 1))
      member = { ...member, nameAt: at + 1, isClass: true }
    else if (code.word(at + 1) === '(') member.nameAt = at
  }
}

/** Kotlin ends a member with no semicolon, so its end is the next line that is indented no deeper. */
function* kotlinMembers(code: Code, range: Range): Iterable<Member> {
  let from = range.from
  let indent = 0
  for (let at = range.from; at < range.to; ) {
    const word = code.word(at)
    if (at === range.from || code.startsLine(at)) indent = code.columnOf(at)
    if (word === '@') at = endOfAnnotation(code, at)
    else if (KOTLIN_MODIFIER.test(word)) at++
    else if (
      word === 'fun' ||
      (CLASS.test(word) && code.word(at - 1) !== '::' && code.isName(at + 1))
    ) {
      const member = { from, nameAt: at + 1, isClass: word !== 'fun', body: -1 }
      let isExpression = false
      const continues = () =>
        !code.startsLine(at) || code.columnOf(at) > indent || code.word(at) === '{'
      for (
        at++;
        at < range.to && continues() && (member.body < 0 || isExpression);
        at = code.after(at)
      ) {
        if (code.word(at) === '=') isExpression = true
        if (code.word(at) === '{' && member.body < 0) member.body = at
      }
      yield { ...member, to: at }
      from = at
    } else {
      at = code.after(at)
      from = at
    }
  }
}

interface Annotation extends Range {
  name: string
  given: Range[]
}

function endOfAnnotation(code: Code, start: number): number {
  const next = lastNameOf(code, start) + 1
  return code.word(next) === '(' ? code.after(next) : next
}

function lastNameOf(code: Code, start: number): number {
  let at = start + 1
  while (code.word(at + 1) === '.' || code.word(at + 1) === ':') at += 2
  return at
}

function annotationsOf(code: Code, { from, nameAt }: Member): Annotation[] {
  const annotations: Annotation[] = []
  for (let at = from; at < nameAt; at = code.after(at)) {
    if (code.word(at) !== '@') continue
    const last = lastNameOf(code, at)
    annotations.push({
      from: at,
      to: endOfAnnotation(code, at),
      name: code.word(last),
      given: code.argumentsAt(last + 1),
    })
  }
  return annotations
}

function disables(code: Code, { name, given }: Annotation): Truth {
  if (name === 'Disabled' || name === 'Ignore') return true
  if (CONDITIONAL.test(name)) return undefined
  const enabled = name === 'Test' && given.find(({ from }) => code.word(from) === 'enabled')
  return enabled ? not(truthOf(code, { from: enabled.from + 2, to: enabled.to })) : false
}

function assumptionsFail(code: Code, { nameAt, to, body }: Member): Truth {
  const failures: Truth[] = []
  for (let at = nameAt + 1; at < to; at++) {
    const fails = code.word(at + 1) === '(' && callAborts(code, at)
    if (fails === false) continue
    let start = at
    while (code.word(start - 1) === '.' || /^(?:new|throw)$/.test(code.word(start - 1)))
      start -= code.word(start - 1) === '.' ? 2 : 1
    failures.push(all([fails, isReached(code, start, body)]))
  }
  return any(failures)
}

function callAborts(code: Code, at: number): Truth {
  const word = code.word(at)
  if (word === 'abort') return code.word(at - 2) === 'Assumptions'
  if (/^(?:Skip|TestAborted|AssumptionViolated)Exception$/.test(word)) return true
  if (!/^assum(?:e(?:True|False|That|NotNull|NoException)|ingThat)$/.test(word)) return false
  // JUnit 4 takes the message first, and JUnit 5 takes it last.
  const condition = code.argumentsAt(at + 1).find(({ from }) => !code.isString(from))
  const truth = condition && truthOf(code, condition)
  if (word === 'assumeFalse') return truth
  return word === 'assumeTrue' ? not(truth) : undefined
}

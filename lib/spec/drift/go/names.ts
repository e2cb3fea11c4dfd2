/** The names that a Go file declares and uses. They matter only where Modules divide a package. */
import type { Code, Range } from '../../tests/code/code.ts'
import {
  CHARACTER,
  defineSyntax,
  QUOTED,
  SLASH_COMMENT,
  tokenize,
} from '../../tests/code/tokenize.ts'

export interface GoNames {
  /** At the level of the package, without methods. */
  declared: Set<string>
  /** Where each `name` and `package.Name` is first used, unless it is a local name there. */
  used: Map<string, { line: number; column: number }>
}

const SYNTAX = defineSyntax(SLASH_COMMENT, [QUOTED, /`[^`]*`?/, CHARACTER], { whole: /:=|\.\.\./ })
const DECLARATION = /^(?:func|type|var|const|import)$/
const KEYWORD =
  /^(?:break|case|chan|const|continue|default|defer|else|for|func|go|goto|if|interface|map|range|return|select|struct|switch|type|var)$/

export function readGoNames(text: string): GoNames {
  const { code } = tokenize(text, SYNTAX)
  const names: GoNames = { declared: new Set(), used: new Map() }
  for (const range of splitDeclarations(code)) {
    if (code.word(range.from) === 'import') continue
    for (const name of findDeclared(code, range)) names.declared.add(name)
    const locals = findLocals(code, range)
    for (let at = range.from; at < range.to; at++) {
      const word = code.word(at)
      if (!code.isName(at) || code.word(at - 1) === '.' || locals.has(word)) continue
      if (isFieldOrMethod(code, at)) continue
      const position = { line: code.lineAt(code.startOf(at)), column: code.columnOf(at) }
      const qualified = code.word(at + 1) === '.' ? [`${word}.${code.word(at + 2)}`] : []
      for (const name of [word, ...qualified]) {
        if (!names.used.has(name)) names.used.set(name, position)
      }
    }
  }
  for (const name of ['_', 'init']) names.declared.delete(name)
  return names
}

function splitDeclarations(code: Code): Range[] {
  const starts: number[] = []
  for (let at = 0; at < code.length; at = code.after(at)) {
    const isFirst = code.word(at - 1) === ';' || code.startsLine(at)
    if (isFirst && DECLARATION.test(code.word(at))) starts.push(at)
  }
  return starts.map((from, index) => ({ from, to: starts[index + 1] ?? code.length }))
}

function findDeclared(code: Code, { from }: Range): string[] {
  if (code.word(from + 1) !== '(') return listFrom(code, from + 1)
  if (code.word(from) === 'func') return []
  const names: string[] = []
  const group = code.inside(from + 1)
  for (let at = group.from; at < group.to; at = code.after(at)) {
    const isNewLine = code.startsLine(at) && !/^[-+*/|&=,.<>]/.test(code.word(at - 1))
    if (at === group.from || isNewLine || code.word(at - 1) === ';')
      names.push(...listFrom(code, at))
  }
  return names
}

/** The names in `a, b, c`. */
function listFrom(code: Code, from: number, step = 1): string[] {
  const names: string[] = []
  for (let at = from; code.isName(at) && names.length < 100; at += 2 * step) {
    names.push(code.word(at))
    if (code.word(at + step) !== ',') break
  }
  return names
}

/** Variables and parameters. Each counts as local in the whole declaration. */
function findLocals(code: Code, { from, to }: Range): Set<string> {
  const locals = new Set<string>()
  for (let at = from + 1; at < to; at++) {
    const word = code.word(at)
    const isParameter = code.word(code.parent(at)) === '(' && isBeforeType(code, at)
    let names: string[] = []
    if (word === ':=') names = listFrom(code, at - 1, -1)
    else if (/^(?:var|const|type)$/.test(word)) names = listFrom(code, at + 1)
    else if (isParameter) names = listFrom(code, at, -1)
    for (const name of names) locals.add(name)
  }
  return locals
}

/** A field's declaration, a key in a literal, or a method's declaration. */
function isFieldOrMethod(code: Code, at: number): boolean {
  const [previous, next] = [code.word(at - 1), code.word(at + 1)]
  const holder = code.word(code.parent(at) - 1)
  if (next === ':') return previous === '{' || (previous === ',' && !isInCase(code, at))
  if (holder === 'struct') return next === ',' || isBeforeType(code, at)
  if (holder === 'interface') return next === '('
  return previous === ')' && next === '(' && code.parent(at) < 0
}

function isInCase(code: Code, at: number): boolean {
  return code.word(at - 2 * listFrom(code, at, -1).length + 1) === 'case'
}

/** gofmt writes `name *Type` and `name []Type`, but `a*b`, `a * b` and `list[i]`. */
function isBeforeType(code: Code, at: number): boolean {
  if (!code.isName(at) || KEYWORD.test(code.word(at)) || code.startsLine(at + 1)) return false
  if (code.isName(at + 1)) return true
  const isApart = code.endOf(at) < code.startOf(at + 1)
  const isJoined = code.endOf(at + 1) === code.startOf(at + 2)
  return isApart && isJoined && /^(?:[*[]|\.\.\.)$/.test(code.word(at + 1))
}

import type { Code } from '../../tests/code/code.ts'
import { tokenizeJava } from '../../tests/languages/jvm.ts'

export interface JavaScan {
  /** `''` for the unnamed package. */
  package: string
  /** The types that it declares at its top level. */
  types: string[]
  imports: (Name & { isStatic?: boolean; isWildcard?: boolean })[]
  /** The first use of each name that may be a type of another file: `Cart`, or `com.shop.Cart`. */
  names: Name[]
  /** In module-info.java, the module's name and the modules that it requires. */
  module?: string
  requires: Name[]
}

export interface Name {
  specifier: string
  line: number
  column: number
}

const DECLARES_TYPE = /^(?:class|interface|enum|record)$/
const CAPITAL = /^[$_]*\p{Lu}/u
const LONGEST_NAME = 50

/** Finds the imports and type names of a Java file, ignoring strings and comments. */
export function scanJava(text: string): JavaScan {
  const { code } = tokenizeJava(decodeEscapedLetters(text))
  const scan: JavaScan = { package: '', types: [], imports: [], names: [], requires: [] }
  const [declared, names] = [new Set<string>(), new Map<string, number>()]
  const locate = (specifier: string, at: number): Name => ({
    specifier,
    line: code.lineAt(code.startOf(at)),
    column: code.columnOf(at),
  })

  for (let at = 0; at < code.length; at++) {
    const word = code.word(at)
    if (!/^[a-zA-Z_$\x80-\uffff]/.test(word) || isMember(code, at)) continue
    const isTop = code.parent(at) < 0
    const isDirective = isTop || scan.module !== undefined
    if (isDirective && /^(?:package|import|module|requires|exports|opens)$/.test(word)) {
      let from = at + 1
      while (/^(?:static|transitive|module)$/.test(code.word(from)) && code.isName(from + 1)) from++
      const { parts, end } = readName(code, from)
      const name = locate(parts.join('.'), from)
      if (parts.length === 0) continue
      if (word === 'package') scan.package = name.specifier
      else if (word === 'module') scan.module = name.specifier
      else if (word === 'requires' || code.word(from - 1) === 'module') scan.requires.push(name)
      else if (word === 'import') {
        const [isStatic, isWildcard] = [from > at + 1, code.word(end + 1) === '*']
        scan.imports.push({
          ...name,
          ...(isStatic && { isStatic }),
          ...(isWildcard && { isWildcard }),
        })
      }
      at = end - 1
    } else if (DECLARES_TYPE.test(word) && code.isName(at + 1) && isTypeHeader(code, at)) {
      declared.add(code.word(++at))
      if (isTop) scan.types.push(code.word(at))
    } else if (CAPITAL.test(word)) {
      if (isVariable(code, at)) declared.add(word)
      else if (!names.has(word) && !isMethodOrLabel(code, at)) names.set(word, at)
    } else if (code.word(at + 1) === '.' && word !== 'this' && word !== 'super') {
      const { parts } = readName(code, at)
      const name = parts.slice(0, parts.findIndex((part) => CAPITAL.test(part)) + 1).join('.')
      if (name && !names.has(name)) names.set(name, at)
    }
  }
  scan.names = [...names].flatMap(([name, at]) => (declared.has(name) ? [] : locate(name, at)))
  return scan
}

/** The compiler reads `\u0061` as `a` everywhere. Only letters can hide a name. */
function decodeEscapedLetters(text: string): string {
  return text.replace(/\\\\|\\u+([0-9a-fA-F]{4})/g, (whole, digits?: string) => {
    const character = digits ? String.fromCharCode(Number.parseInt(digits, 16)) : ''
    return /[\p{L}\d.]/u.test(character) ? character : whole
  })
}

function readName(code: Code, from: number): { parts: string[]; end: number } {
  const parts: string[] = []
  let end = from
  for (let at = from; code.isName(at) && parts.length < LONGEST_NAME; at += 2) {
    parts.push(code.word(at))
    end = at + 1
    if (code.word(end) !== '.') break
  }
  return { parts, end }
}

function isMember(code: Code, at: number): boolean {
  const previous = code.word(at - 1)
  return previous === '::' || (previous === '.' && code.word(at - 2) !== '.')
}

/** `record` is a keyword only before a name and its components. */
function isTypeHeader(code: Code, keyword: number): boolean {
  return code.word(keyword) !== 'record' || /^[(<]$/.test(code.word(keyword + 2))
}

/** A constant such as `URL`, in an enum or with a value, hides a class of its name. */
function isVariable(code: Code, at: number): boolean {
  const previous = code.word(at - 1)
  if (code.word(at + 1) === '=') return previous !== '(' && previous !== ','
  if (previous !== '{' && previous !== ',') return false
  const body = code.parent(at)
  if (code.word(body) !== '{' || !/^[,;({}]$/.test(code.word(at + 1))) return false
  if (code.word(body - 2) !== 'enum') return false
  let first = at
  while (first > body + 1 && at - first < 1000 && code.word(first) !== ';')
    first = code.before(first)
  return code.word(first) !== ';'
}

function isMethodOrLabel(code: Code, at: number): boolean {
  const [previous, next] = [code.word(at - 1), code.word(at + 1)]
  if (previous === 'case') return /^(?:[:,]|->)$/.test(next)
  return next === '(' && previous !== 'new' && previous !== '@' && code.word(at - 2) !== '@'
}

import type { Code, Range } from '../../code/code.ts'
import { all, any, not, type Truth } from '../../code/conditions.ts'
import { DEEPEST } from '../../code/outline.ts'
import { defineSyntax, type MarkedCode, SLASH_COMMENT, tokenize } from '../../code/tokenize.ts'

/** A function, module, macro call or the like. Its range holds its attributes too. */
export interface Item extends Range {
  /** What is inside each `#[…]`. */
  attributes: Range[]
  /** Its first token after attributes and words such as `pub` and `async`. */
  keyword: number
  /** Its last bracket, or -1. */
  body: number
}

const SYNTAX = defineSyntax(
  SLASH_COMMENT,
  [
    /[bc]?r(?<hashes>#{0,255})"[\s\S]*?(?:"\k<hashes>|$)/,
    /[bc]?"[^"\\]*(?:\\[\s\S][^"\\]*)*"?/,
    /'(?:\\.[^'\n]{0,8}|[^'\\\n]|[\ud800-\udbff].)'/,
  ],
  { hasNestedComments: true, whole: /r#\w+/ },
)
const QUALIFIERS = new Set(['pub', 'async', 'unsafe', 'default'])
const ENDS_AT_SEMICOLON = new Set(['use', 'static', 'type', 'let'])
const TEST_ATTRIBUTE = /^(?:\w+_test|test|rstest|test_case|test_matrix|quickcheck|proptest)$/

export function tokenizeRust(text: string): MarkedCode {
  return tokenize(text, SYNTAX)
}

/** The items in `range`, and the `#![…]` attributes that apply to all of them. */
export function readItems(code: Code, range: Range): { items: Item[]; inner: Range[] } {
  const items: Item[] = []
  const inner: Range[] = []
  for (let at = range.from; at < range.to; ) {
    if (code.word(at) === '#' && code.word(at + 1) === '!') {
      inner.push(code.inside(at + 2))
      at = code.after(at + 2)
      continue
    }
    const item = itemAt(code, at, range.to)
    items.push(item)
    at = item.to
  }
  return { items, inner }
}

function itemAt(code: Code, from: number, limit: number): Item {
  const attributes: Range[] = []
  let at = from
  for (; code.word(at) === '#' && code.word(at + 1) === '['; at = code.after(at + 1))
    attributes.push(code.inside(at + 1))
  while (
    QUALIFIERS.has(code.word(at)) ||
    (code.word(at) === 'const' && code.word(at + 1) === 'fn')
  ) {
    at = code.word(at + 1) === '(' ? code.after(at + 1) : at + 1
  }
  const keyword = at
  const needsSemicolon = ENDS_AT_SEMICOLON.has(code.word(keyword)) || code.word(keyword) === 'const'
  let body = -1
  while (at < limit && !(at > keyword && code.word(at) === '#')) {
    const word = code.word(at)
    if (word === '{' || word === '(') body = at
    at = code.after(at)
    if (word === ';' || (word === '{' && !needsSemicolon && code.word(at) !== ';')) break
  }
  return { from, to: Math.max(from + 1, Math.min(at, limit)), attributes, keyword, body }
}

/** The last word of the attribute's path: `test` for `#[tokio::test(…)]`. */
function nameOfAttribute(code: Code, { from }: Range): string {
  let at = from
  while (code.word(at + 1) === '::') at += 2
  return code.word(at)
}

export function hasTestAttribute(code: Code, { attributes }: Pick<Item, 'attributes'>): boolean {
  return attributes.some((attribute) => TEST_ATTRIBUTE.test(nameOfAttribute(code, attribute)))
}

/** Whether the `#[cfg(…)]` among `attributes` let the item be compiled, in a build with or without tests. */
export function isCompiled(code: Code, attributes: Range[], withTests: boolean): Truth {
  const conditions = attributes.filter(({ from }) => code.word(from) === 'cfg')
  return all(conditions.map(({ from }) => holdsConfiguration(code, from + 2, withTests)))
}

export function holdsConfiguration(code: Code, at: number, withTests: boolean, depth = 0): Truth {
  const word = code.word(at)
  if (word === 'test') return withTests
  if (/^(?:true|false|FALSE|never|ignore)$/.test(word)) return word === 'true'
  if (!/^(?:all|any|not)$/.test(word) || depth > DEEPEST) return undefined
  const parts = code
    .argumentsAt(at + 1)
    .map(({ from }) => holdsConfiguration(code, from, withTests, depth + 1))
  if (word === 'any') return any(parts)
  return word === 'all' ? all(parts) : not(all(parts))
}

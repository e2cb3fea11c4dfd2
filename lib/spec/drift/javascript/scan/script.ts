import { findCalls, LOADER_HINT } from './calls.ts'
import type { Found } from './found.ts'
import { findJsdocImports } from './jsdoc.ts'
import { type CodeToken, literalOf, tokenizeUpTo } from './tokens.ts'

/** Every import ends soon after one of these, or with the call that starts there. */
const HINT = /\b(?:import|require|from\s{0,200}['"/]|declare module )/g

const CLAUSE = /^(?:IdentifierName|StringLiteral)$/
const CLAUSE_MARKS = new Set('{},*')

/** TypeScript reads the directive only in the comments at the top of a file. */
const HEADER_PART = /\s+|#!.*|\/\/.*|\/\*[\s\S]*?\*\//y
const REFERENCE = /^(\/\/\/\s*<reference\s+(path|types)\s*=\s*)['"]([^'"]+)['"]/

export interface Dialect {
  jsx: boolean
  /** TypeScript reads the types in comments only in JavaScript files. */
  jsdoc: boolean
}

/** Finds the imports of JavaScript or TypeScript, ignoring strings and ordinary comments. */
export function scanScript(text: string, { jsx, jsdoc }: Dialect): Found[] {
  const last = LOADER_HINT.test(text) ? text.length : [...text.matchAll(HINT)].at(-1)?.index
  if (last === undefined) return findReferences(text)
  const { tokens, docComments } = tokenizeUpTo(text, last, jsx)
  return [
    ...findReferences(text),
    ...findDeclarations(tokens),
    ...findCalls(tokens),
    ...(jsdoc ? docComments.flatMap(findJsdocImports) : []),
  ]
}

function findReferences(text: string): Found[] {
  if (!text.includes('<reference')) return []
  const found: Found[] = []
  HEADER_PART.lastIndex = 0
  for (let part = HEADER_PART.exec(text); part; part = HEADER_PART.exec(text)) {
    const [, lead = '', key, name] = REFERENCE.exec(part[0]) ?? []
    if (name === undefined) continue
    const specifier = key === 'types' || name.startsWith('.') ? name : `./${name}`
    found.push({ specifier, offset: part.index + lead.length, isTypeOnly: true })
  }
  return found
}

/** `import 'x'`, `import … from 'x'`, `export … from 'x'`, and a `declare module 'x'` that adds to a module. */
function findDeclarations(tokens: CodeToken[]): Found[] {
  const found: Found[] = []
  for (const [at, token] of tokens.entries()) {
    if (token.type !== 'StringLiteral') continue
    const written = { specifier: literalOf(token) ?? '', offset: token.offset }
    const before = tokens[at - 1]?.value
    const clause = before === 'from' && clauseBefore(tokens, at - 1)
    if (clause) found.push(takesOnlyTypes(clause) ? { ...written, isTypeOnly: true } : written)
    else if (before === 'import' && tokens[at - 2]?.value !== '.') found.push(written)
    else if (before === 'module' && tokens[at - 2]?.value === 'declare') {
      found.push({ ...written, isTypeOnly: true, isOptional: true })
    }
  }
  return found
}

/** The words between `import` or `export` and the `from` at `end`, if that belongs to such a declaration. */
function clauseBefore(tokens: CodeToken[], end: number): string[] | undefined {
  let isInBraces = false
  for (let at = end - 1; at >= 0; at--) {
    const { type, value } = tokens[at] as CodeToken
    if (value === '{' || value === '}') isInBraces = value === '}'
    if (!isInBraces && (value === 'import' || value === 'export')) {
      return tokens.slice(at + 1, end).map((token) => token.value)
    }
    const endsAnother = type === 'StringLiteral' && tokens[at - 1]?.value === 'from'
    if (endsAnother || !(CLAUSE.test(type) || CLAUSE_MARKS.has(value))) break
  }
  return undefined
}

/** `type` can also be the name that is imported, as in `import type from` and `import { type as kind }`. */
function takesOnlyTypes(clause: string[]): boolean {
  const [first, second] = clause
  if (first === 'type' || first === 'typeof') return second !== undefined && second !== ','
  if (first !== '{') return false
  const names = clause
    .slice(1, -1)
    .join(' ')
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean)
  return names.length > 0 && names.every((name) => /^type(?:of)? (?!as \S+$)/.test(name))
}

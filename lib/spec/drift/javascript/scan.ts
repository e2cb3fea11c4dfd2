import { Lines } from '../../../base/text/lines.ts'
import { LONGEST_EXPRESSION, type WrittenImport } from '../codebase/imports.ts'
import { type CodeToken, tokenizeUpTo } from './tokens.ts'

/** Functions whose first argument names a module. */
const LOADERS = new Set([
  ...['import', 'require', 'require.resolve', 'module.require'],
  ...['jest.mock', 'jest.requireActual', 'vi.mock', 'vi.importActual'],
])

/** Every import ends soon after one of these. */
const HINT = /\b(?:import|require|mock\b|from\s*['"/])/g

const LITERAL = /^(?:StringLiteral|NoSubstitutionTemplate)$/
const CLAUSE = /^(?:IdentifierName|StringLiteral)$/
const CLAUSE_MARKS = new Set('{},*')

/** TypeScript reads the directive only in the comments at the top of a file. */
const HEADER = /^(?:\s+|#!.*|\/\/.*|\/\*[\s\S]*?\*\/)*/
const REFERENCE = /^(\/\/\/\s*<reference\s+path\s*=\s*)['"](.+?)['"]/gm

/** Finds the imports of JavaScript or TypeScript, ignoring strings and comments. */
export function scanJavascript(text: string, jsx: boolean): WrittenImport[] {
  const lines = new Lines(text)
  const written: WrittenImport[] = referencesIn(text).map(
    ({ 1: lead = '', 2: path = '', index }) => ({
      specifier: path.startsWith('.') ? path : `./${path}`,
      ...lines.positionAt(index + lead.length),
    }),
  )
  const lastHint = [...text.matchAll(HINT)].at(-1)
  const tokens = lastHint ? tokenizeUpTo(text, lastHint.index, jsx) : []
  const word = (at: number) => tokens[at]?.value ?? ''

  for (const [at, { type, value, offset }] of tokens.entries()) {
    const isArgument = word(at - 1) === '(' && isLoaderAt(word, at - 2)
    const isLiteral = isArgument
      ? LITERAL.test(type) && [')', ','].includes(word(at + 1))
      : type === 'StringLiteral' && endsDeclaration(tokens, at)
    if (isLiteral) written.push({ specifier: value.slice(1, -1), ...lines.positionAt(offset) })
    else if (isArgument && !isParameterAt(word, at)) {
      const [specifier = ''] = text.slice(offset, offset + LONGEST_EXPRESSION).split(/\)?;?\n/, 1)
      written.push({ specifier, isComputed: true, ...lines.positionAt(offset) })
    }
  }
  return written
}

function referencesIn(text: string) {
  if (!text.includes('<reference')) return []
  return [...(HEADER.exec(text)?.[0] ?? '').matchAll(REFERENCE)]
}

function isLoaderAt(word: (at: number) => string, at: number): boolean {
  const isMember = (at: number) => word(at - 1) === '.' || word(at - 1) === '?.'
  if (!isMember(at)) return LOADERS.has(word(at)) && word(at - 1) !== 'function'
  return LOADERS.has(`${word(at - 2)}.${word(at)}`) && !isMember(at - 2)
}

/** A class may define a method of the same name: `require(id) {`, `import(id: string)`. */
function isParameterAt(word: (at: number) => string, at: number): boolean {
  return word(at) === ')' || word(at + 1) === ':' || word(at + 1) + word(at + 2) === '){'
}

/** Whether the string at `end` is that of `import 'x'`, `import … from 'x'` or `export … from 'x'`. */
function endsDeclaration(tokens: CodeToken[], end: number): boolean {
  const before = tokens[end - 1]?.value
  if (before !== 'from') return before === 'import'
  for (let at = end - 2; at >= 0; at--) {
    const { type, value } = tokens[at] as CodeToken
    if (value === 'import' || value === 'export') return true
    const endsAnother = type === 'StringLiteral' && tokens[at - 1]?.value === 'from'
    if (endsAnother) break
    if (!CLAUSE.test(type) && !CLAUSE_MARKS.has(value)) break
  }
  return false
}

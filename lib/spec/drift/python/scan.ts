import { splitLogicalLines } from '../../tests/code/python-lines.ts'
import { LONGEST_EXPRESSION, type WrittenImport } from '../codebase/imports.ts'

interface PythonImport extends WrittenImport {
  /** What `from specifier import …` takes. Each may be a module of its own. */
  names: string[]
  /** The package that a computed name starts with. */
  prefix?: string
}

export interface PythonScan {
  imports: PythonImport[]
  /** For each folder that the file puts on `sys.path`, as much of its end as is plain text. */
  addedPaths: string[]
  /** Whether it is the __init__.py of a package that several distributions share. */
  extendsPath?: boolean
}

const LOADERS = new Set(['import_module', '__import__', 'importorskip'])
const MODULE_NAME = /^[\p{ID_Continue}.]+$/u
/** No module's name is this long, and following one takes time that grows with the square of its length. */
const LONGEST_NAME = 400
const MOST_ADDED_PATHS = 50

/** Finds the imports of a Python file at any depth, ignoring strings and comments. */
export function scanPython(text: string): PythonScan {
  const scan: PythonScan = { imports: [], addedPaths: [] }
  const isForTypes = trackTypeChecking()
  for (const { line, indent, tokens } of splitLogicalLines(text)) {
    if (tokens[0]?.startsWith('#')) continue
    const isTypeOnly = isForTypes(indent, tokens)
    for (const [at, token] of tokens.entries()) {
      if (token === 'extend_path' || token === 'declare_namespace') scan.extendsPath = true
      const isCall = LOADERS.has(token) && tokens[at + 1] === '(' && tokens[at - 1] !== 'def'
      const found =
        token === 'import' ? statementAt(tokens, at) : isCall ? [callAt(tokens, at)] : []
      for (const { specifier, names, ...rest } of found) {
        const [short = '', ...shortNames] = [specifier, ...names].map((it) =>
          it.slice(0, LONGEST_NAME),
        )
        scan.imports.push({
          ...rest,
          specifier: short,
          names: shortNames,
          line,
          ...(isTypeOnly && { isTypeOnly }),
        })
      }
    }
    const added = scan.addedPaths.length < MOST_ADDED_PATHS && findAddedPath(tokens)
    if (added) scan.addedPaths.push(added)
  }
  return scan
}

/** The text of a string token that has no substitution. */
export function stringOf(token: string): string | undefined {
  return /^[rRuU]?(['"])(.*)\1$/.exec(token)?.[2]
}

/** Returns a function that is given each statement in turn, and tells whether only a type checker runs it. */
function trackTypeChecking() {
  /** The indent of the open `if TYPE_CHECKING:`, and that of an `if not TYPE_CHECKING:` before its `else`. */
  let [block, negated] = [-1, -1]
  return (indent: number, tokens: string[]): boolean => {
    if (block >= 0 && indent > block) return true
    const [keyword] = tokens
    const test =
      keyword === 'if' || keyword === 'elif' ? tokens.slice(1, tokens.indexOf(':')).join(' ') : ''
    const opens =
      (/^(?:\( )?(?:\w+ \. )?TYPE_CHECKING(?: \))?(?: and |$)/.test(test) &&
        !test.includes(' or ')) ||
      (keyword === 'else' && indent === negated)
    if (/^not (?:\w+ \. )?TYPE_CHECKING$/.test(test)) negated = indent
    else if (indent <= negated) negated = -1
    block = opens ? indent : -1
    return opens
  }
}

/** `lib/x` for `sys.path.insert(0, join(HERE, '..', 'lib', 'x'))`. */
function findAddedPath(tokens: string[]): string | undefined {
  if (
    !/^(?:sys\.path(?:\.insert|\.append|\.extend|\+=|\[)|site\.addsitedir|\w+\.syspath_prepend)/.test(
      tokens.slice(0, 5).join(''),
    )
  )
    return undefined
  const parts = tokens.flatMap((token) => stringOf(token)?.split('/') ?? [])
  return parts.filter((part) => !/^\.{0,2}$/.test(part)).join('/')
}

/** A line may hold several statements: `try: import a; from b import c`. */
function statementAt(tokens: string[], keyword: number): PythonImport[] {
  let [start, end] = [keyword, keyword + 1]
  while (!/^(?:[;:]|import)$/.test(tokens[start - 1] ?? ';')) start--
  while (!/^(?:;|import)$/.test(tokens[end] ?? ';')) end++
  const names = tokens
    .slice(keyword + 1, end)
    .join(' ')
    .split(',')
    .map((name) => name.replace(/ as .*|[ ()]/g, ''))
    .filter(Boolean)
  const lead = tokens.slice(start, keyword)
  const from = lead.indexOf('from')
  if (from < 0) return names.map((specifier) => ({ specifier, names: [] }))
  return [{ specifier: lead.slice(from + 1).join(''), names }]
}

function callAt(tokens: string[], name: number): PythonImport {
  const following = tokens.slice(name + 2, name + 2 + LONGEST_EXPRESSION)
  const words = following.slice(0, following.indexOf(')'))
  const [first = '', next, ...rest] = words[1] === '=' ? words.slice(2) : words
  const specifier = next === undefined || next === ',' ? stringOf(first) : undefined
  if (specifier && MODULE_NAME.test(specifier)) {
    // A relative name is relative to the second argument, which need not be the caller's package.
    const anchor = (rest[1] === '=' ? rest[2] : rest[0]) ?? ''
    if (!specifier.startsWith('.') || anchor === '__package__') return { specifier, names: [] }
    const base = stringOf(anchor)
    if (base && !specifier.startsWith('..')) return { specifier: base + specifier, names: [] }
  }
  const [, prefix] = /^[fF]?['"](\w[\w.]{0,200})\./.exec(first) ?? []
  const expression = words.map((word) => word.slice(0, LONGEST_EXPRESSION)).join('')
  return {
    specifier: expression.slice(0, LONGEST_EXPRESSION),
    names: [],
    isComputed: true,
    ...(prefix && { prefix }),
  }
}

/** Finds the calls that load a module. */
import { LONGEST_EXPRESSION } from '../../codebase/imports.ts'
import type { Found } from './found.ts'
import { type CodeToken, expressionAt, literalOf } from './tokens.ts'

const MOCKING = 'mock doMock unmock doUnmock'
const members = (object: string, names: string) => names.split(' ').map((it) => `${object}.${it}`)

/** Functions whose first argument names a module as `require` does. */
const REQUIRING = new Set([
  ...['require', 'require.resolve', 'module.require', '__non_webpack_require__'],
  ...['proxyquire', 'rewire'],
  ...members('jest', `${MOCKING} setMock requireActual requireMock createMockFromModule`),
])

/** Functions whose first argument names a module as `import` does. */
const IMPORTING = new Set([
  ...['import', 'import.defer', 'import.source', 'import.meta.resolve', 'esmock'],
  ...['jest.unstable_mockModule', 'mock.module'],
  ...members('vi', `${MOCKING} importActual importMock`),
])

/** A file with one of these may load a module far from the words `import` and `require`. */
export const LOADER_HINT =
  /\b(?:(?:jest|vi)\s{0,200}\.\s{0,200}\w{0,20}(?:[mM]ock|Actual)|mock\.module|createRequire|proxyquire|rewire|esmock|import\.meta\.glob|__non_webpack_require__|define\s?\(\s{0,200}\[)/

const LONGEST_ARGUMENT = 100
const LONGEST_TYPE_ARGUMENTS = 200
const PROMISE_METHODS = new Set(['then', 'catch', 'finally'])
const SCRIPT_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/
const IN_OWN_FOLDER = /^(?:\w+\.)?(?:join|resolve)\((?:__dirname|import\.meta\.dirname),/

export function findCalls(tokens: CodeToken[]): Found[] {
  const word = (at: number) => tokens[at]?.value ?? ''
  const found: Found[] = []
  const madeRequires = new Set<string>()
  for (const [at, { type, value }] of tokens.entries()) {
    if (type !== 'IdentifierName' || (word(at + 1) !== '(' && word(at + 1) !== '<')) continue
    let start = at
    while (at - start < 6 && (word(start - 1) === '.' || word(start - 1) === '?.')) start -= 2
    let callee = word(start)
    for (let part = start + 2; part <= at; part += 2) callee += `.${word(part)}`
    if (value === 'createRequire' && word(start - 1) === '=') madeRequires.add(word(start - 2))
    const isRequire = REQUIRING.has(callee) || madeRequires.has(callee)
    const read = isRequire || IMPORTING.has(callee) ? readName : SPECIAL_CALLS.get(callee)
    const first = read && word(start - 1) !== 'function' && findFirstArgument(word, at + 1)
    if (!read || !first || isParameterAt(word, first)) continue

    const argument = expressionAt(tokens, first, LONGEST_ARGUMENT)
    const end = first + argument.length
    const isType =
      callee === 'import'
        ? word(start - 1) === 'typeof' ||
          (word(end + 1) === '.' && !PROMISE_METHODS.has(word(end + 2)))
        : word(start - 1) === '=' && word(start - 3) === 'type' && word(start - 4) === 'import'
    for (const each of read(argument, (offset) =>
      word(offset < 0 ? start + offset : end + offset),
    )) {
      found.push({
        ...each,
        ...(isRequire && { style: 'require' }),
        ...(isType && { isTypeOnly: true }),
      })
    }
  }
  return found
}

/** `around` gives the words before the call for a negative number, else those after its first argument. */
type ReadArgument = (argument: CodeToken[], around: (offset: number) => string) => Found[]

const SPECIAL_CALLS = new Map<string, ReadArgument>([
  ['URL', readUrl],
  ['import.meta.glob', readGlobs],
  ['import.meta.globEager', readGlobs],
  ['require.context', (argument) => computed(argument, `${literalOf(argument[0]) ?? ''}/`)],
  // AMD's first names are not modules.
  [
    'define',
    (argument) =>
      listIn(argument).filter((it) => !/^(?:require|exports|module)$/.test(it.specifier)),
  ],
])

function readName(argument: CodeToken[]): Found[] {
  const [first, second] = argument
  // In `vi.mock(import('x'))` the inner call is found by itself.
  if (!first || first.value === 'import' || (first.value === 'require' && second?.value === '.'))
    return []
  if (first.value === '[') return listIn(argument)
  const literal = literalOf(first)
  const isPlain = literal !== undefined && (!second || second.value === 'as')
  const specifier = isPlain ? literal : pathInOwnFolder(argument)
  if (specifier !== undefined) return [{ specifier, offset: first.offset }]
  const prefix = first.type === 'TemplateHead' ? first.value.slice(1, -2) : undefined
  return computed(argument, second?.value === '+' && literal ? literal : prefix)
}

/** The path in `join(__dirname, 'a', 'b')` or `__dirname + '/a'`. */
function pathInOwnFolder(argument: CodeToken[]): string | undefined {
  const shape = argument
    .map((token) => (literalOf(token) === undefined ? token.value : 'S'))
    .join('')
  const isFixed =
    /^__dirname\+S$/.test(shape) ||
    (IN_OWN_FOLDER.test(shape) && /^(?:S,?)+\)$/.test(shape.replace(IN_OWN_FOLDER, '')))
  return isFixed
    ? ['.', ...argument.flatMap((token) => literalOf(token) ?? [])].join('/')
    : undefined
}

/** The expression has no spaces, so that a formatter does not outdate its entry in the baseline. */
function computed(argument: CodeToken[], prefix: string | undefined): Found[] {
  const specifier = argument
    .map(({ value }) => value.slice(0, LONGEST_EXPRESSION))
    .join('')
    .replaceAll(',)', ')')
    .slice(0, LONGEST_EXPRESSION)
  return [
    { specifier, offset: argument[0]?.offset ?? 0, isComputed: true, ...(prefix && { prefix }) },
  ]
}

/** `new URL('./x.js', import.meta.url)` names a worker, or a script that will be started in some other way. */
function readUrl(argument: CodeToken[], around: (offset: number) => string): Found[] {
  if ([1, 2, 3, 4, 5].map(around).join('') !== 'import.meta.url') return []
  const isWorker = around(-2) === '(' && /Worker$|^addModule$|^register$/.test(around(-3))
  return readName(argument).flatMap((each): Found[] => {
    if (each.isComputed) return isWorker ? [each] : []
    if (!isWorker && !SCRIPT_FILE.test(each.specifier)) return []
    // To a URL, a bare name is a relative path. Bundlers also try it as an alias or a package.
    const isBare = /^\w[^:]*$/.test(each.specifier)
    const specifier = isBare ? `./${each.specifier}` : each.specifier
    return [{ ...each, specifier, ...((!isWorker || isBare) && { isOptional: true }) }]
  })
}

function readGlobs(argument: CodeToken[]): Found[] {
  const patterns = argument[0]?.value === '[' ? listIn(argument) : readName(argument)
  const excluded = patterns.flatMap(({ specifier }) =>
    specifier[0] === '!' ? specifier.slice(1) : [],
  )
  return patterns
    .filter(({ specifier }) => specifier[0] !== '!')
    .map((each) => ({ ...each, style: 'glob', excluded }))
}

function listIn(argument: CodeToken[]): Found[] {
  if (argument[0]?.value !== '[') return []
  return argument.flatMap((token) => {
    const specifier = literalOf(token)
    return specifier === undefined ? [] : { specifier, offset: token.offset }
  })
}

/** The index of the token after the call's `(`, which type arguments may precede. */
function findFirstArgument(word: (at: number) => string, start: number): number | undefined {
  let depth = 0
  for (let at = start; at < start + LONGEST_TYPE_ARGUMENTS; at++) {
    if (depth <= 0 && word(at) !== '<') return word(at) === '(' ? at + 1 : undefined
    if (word(at) === '<') depth++
    else if (/^>+$/.test(word(at))) depth -= word(at).length
  }
  return undefined
}

/** A class or an interface may define a method of the same name: `require(id) {`, `import(id: string)`. */
function isParameterAt(word: (at: number) => string, at: number): boolean {
  const next = word(at + 1) + word(at + 2)
  return (
    word(at) === ')' ||
    word(at) === '...' ||
    /^\??:/.test(next) ||
    (next === '){' && /^[\w$]/.test(word(at)))
  )
}

/** Writes the declarations that the other files here read. */
import { Refusal } from '../../base/errors.ts'
import { lineEndOf } from '../../base/json-edit.ts'
import { languageOf } from './declarations.ts'
import { logicalLines } from './python-lines.ts'

const BOM = '\ufeff'
const PYTHON = /\.py$/

/** How a comment opens, and which lines a test may begin on. By default, any that has its name. */
const SYNTAX: { files: RegExp; opening: string; begins?: RegExp }[] = [
  { files: PYTHON, opening: '#', begins: /^\s*(?:async\s+)?(?:def|class)\s/ },
  {
    files: /\.[cm]?[jt]sx?$/,
    opening: '//',
    begins: /^\s*(?:await\s+)?(?:\w+\.)?(?:it|test|describe)\b/,
  },
  {
    files: /\.(?:go|rs|java|kts?|scala|groovy|cs|swift|c|cc|cpp|cxx|php|dart|zig)$/,
    opening: '//',
  },
  { files: /\.(?:rb|sh|bash|bats|pl|t|exs?|jl|[rR])$/, opening: '#' },
  { files: /\.(?:lua|hs|sql)$/, opening: '--' },
]

/** In the test's own file, so that the project's tests need nothing of Concorde. */
const DECORATOR = [
  'def verifies(*scenarios):',
  '    """Names the scenarios of the Specs that a test verifies."""',
  '    return lambda test: test',
  '',
  '',
]
const HAS_DECORATOR = /^(?:def verifies\b|verifies\s*=|from .* import .*\bverifies\b)/m

/** The file's text with the test `name` declaring `scenario`. No line that it had is changed. */
export function withMark(path: string, text: string, name: string, scenario: string): string {
  const bom = text.startsWith(BOM) ? BOM : ''
  const lines = text.slice(bom.length).split(/(?<=\n)/)
  const insert = (at: number, added: string[]) =>
    lines.splice(at, 0, ...added.map((line) => line + lineEndOf(text)))
  const plain = () => lines.map((line) => line.replace(/\r?\n$/, ''))
  const wanted = PYTHON.test(path) ? name.replace(/\[.*\]$/, '').replaceAll('::', '.') : name
  const marks = languageOf(path).marksIn(plain().join('\n'))
  if (marks.some((mark) => mark.name === wanted && mark.ids.includes(scenario))) return text

  const { opening, at } = findTest(path, plain(), wanted)
  const indent = /^[ \t]*/.exec(lines[at] ?? '')?.[0]
  if (!PYTHON.test(path)) insert(at, [`${indent}${opening} verifies: ${scenario}`])
  else {
    insert(at, [`${indent}@verifies("${scenario}")`])
    if (!HAS_DECORATOR.test(text)) insert(firstDefinition(plain()), DECORATOR)
  }
  return bom + lines.join('')
}

/** Tries a declaration above each likely line, and asks the reader which of them lands on the test. */
function findTest(path: string, lines: string[], name: string) {
  const syntax = SYNTAX.find(({ files }) => files.test(path))
  if (!syntax) throw unmarkable('it is not known how to write a comment in this kind of file')
  const { opening, begins } = syntax
  const isLikely = (line: string) =>
    begins ? begins.test(line) : line.includes(name) && !line.trimStart().startsWith(opening)
  const probed = lines.flatMap((line, at) =>
    isLikely(line) ? [`${opening} verifies: scenario.probe.${at}`, line] : line,
  )
  const places = languageOf(path)
    .marksIn(probed.join('\n'))
    .filter((mark) => mark.name === name)
    .flatMap(({ ids }) => /^scenario\.probe\.(\d+)$/.exec(ids[0] ?? '')?.[1] ?? [])
  if (places.length === 1) return { opening, at: Number(places[0]) }
  throw unmarkable(`the file has ${places.length || 'no'} tests of that name`)
}

/** Above every test, and so above all that will ever be marked, with the comments that lead to it. */
function firstDefinition(lines: string[]): number {
  const statements = [...logicalLines(lines.join('\n'))].filter(
    ({ tokens }) => !tokens[0]?.startsWith('#'),
  )
  const defines = statements.findIndex(({ tokens }) =>
    /^(?:@|def|async|class)$/.test(tokens[0] ?? ''),
  )
  const opensBlock = ({ indent, tokens }: (typeof statements)[number]) =>
    indent === 0 && !/^(?:else|elif|except|finally)$/.test(tokens[0] ?? '')
  let at = (statements.slice(0, defines + 1).findLast(opensBlock)?.line ?? 1) - 1
  // The first two lines may name the interpreter and the encoding.
  while (at > 2 && lines[at - 1]?.startsWith('#')) at--
  return at
}

function unmarkable(detail: string): Refusal {
  return new Refusal({ code: 'unmarkable_test', detail, remedy: 'Mark it by hand.' })
}

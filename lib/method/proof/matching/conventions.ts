/** How the runners of each language name a test. */
import type { TestResult } from '#schemas/test-results'
import { parentOf } from '../../../base/files/paths.ts'
import { singleSpaced } from '../../../base/text/text.ts'
import type { SourceTest } from '../../../spec/tests/source-test.ts'

export interface Convention {
  /** A result's names, outermost first: its place, its groups, the test, its subtests. A second list names a further test that it belongs to. */
  read(result: TestResult): string[][]
  /** A test's names as its runner would write them. */
  namesOf(test: SourceTest): string[]
  /** The words by which a result may name a file. */
  placeOf(path: string): string[]
  /** Whether a result may lie in groups that the source does not show. */
  hasHiddenGroups?: boolean
  hasSubtests?: boolean
  /** Whether a class runs the tests of the classes that it extends. */
  inherits?: boolean
  /** Whether a result's `folder` is exactly that of its file. */
  hasFlatPackages?: boolean
  /** Whether the names before a test's own need not match its path. */
  ignoresPlace?: boolean
}

const withoutEnding = (path: string) => path.replace(/\.\w+$/, '')
const split = (texts: string[], separator: RegExp | string) =>
  texts.flatMap((text) => text.split(separator)).filter(Boolean)

const SOURCE_FILE = /^\S+\.(?:[cm]?[jt]sx?|rb)$/

/** As in the titles of AVA, which drops what marks a file or folder as one of tests. */
function wordsOfTestFile(path: string): string[] {
  const plain = withoutEnding(path).replace(/\.(?:test|spec)$/, '')
  return split([plain.replace(/(?<=^|\/)test-(?=[^/]+$)/, '')], '/').filter(
    (word) => word !== '__tests__' && word !== '.',
  )
}

/** Reporters write line breaks and other escapes in different ways, and some join titles with ">". */
function splitTitle(title: string): string[] {
  const decoded = title
    .replace(/\\(?:u([\da-f]{4})|x([\da-f]{2}))/gi, (_, long, short) =>
      String.fromCharCode(Number.parseInt(long ?? short, 16)),
    )
    .replace(/\\[nrt]/g, ' ')
  return split([singleSpaced(decoded).trim()], / [>›] /)
}

const TITLES: Convention = {
  read: ({ groups, name }) => [
    [
      ...groups.flatMap((group, at) =>
        at === 0 && SOURCE_FILE.test(group) && group.includes('/')
          ? wordsOfTestFile(group)
          : splitTitle(group),
      ),
      ...splitTitle(name),
    ],
  ],
  namesOf: ({ names }) => names.flatMap(splitTitle),
  placeOf: wordsOfTestFile,
  hasHiddenGroups: true,
  hasSubtests: true,
}

/** A first name such as "cart.test.js" may be a file or a title, so both spellings count as the file. */
export function isSameWord(word: string, ofPath: string | undefined): boolean {
  return word === ofPath || (SOURCE_FILE.test(word) && wordsOfTestFile(word)[0] === ofPath)
}

const PYTHON: Convention = {
  read: ({ groups, name }) => [
    split(
      [...groups, name.replace(/ ?[[(].*/s, '')].map((it) => it.replace(/\.py(?=::|$)/, '')),
      /[./]|::/,
    ),
  ],
  namesOf: ({ names }) => names,
  placeOf: (path) => split([withoutEnding(path)], /[./]/),
  inherits: true,
}

/** No function can have this name. */
const GO_SUITE = '(suite)'

const GO: Convention = {
  read({ groups, name, file, folder }) {
    const place = (file ?? folder) === undefined ? split(groups, '/') : []
    const names = name.split('/').map((each) => each.replace(/#\d\d+$/, ''))
    // testify runs the methods of a suite as the subtests of one function.
    const asMethod = names[1]?.startsWith('Test') ? [[...place, GO_SUITE, ...names.slice(1)]] : []
    return [[...place, ...names], ...asMethod]
  },
  namesOf: ({ names, tokens }) => [
    ...(isGoMethod(tokens) ? [GO_SUITE] : []),
    ...split(names, '/').map((name) => name.replace(/\s/g, '_')),
  ],
  placeOf: (path) => split([parentOf(path)], '/'),
  hasSubtests: true,
  hasFlatPackages: true,
}

/** The tokens lack the name, so a method's parameters directly follow its receiver. */
function isGoMethod(tokens: string[]): boolean {
  return tokens[0] === 'func' && tokens[tokens.indexOf(')') + 1] === '('
}

const RUST: Convention = {
  // cargo-nextest gives the crate as the class, and the modules in the name.
  read: ({ groups, name }) => [
    split(name.includes('::') ? [name] : [...groups, name], '::').map(withoutRawMark),
  ],
  namesOf: ({ names }) => names.map(withoutRawMark),
  placeOf: (path) => split([withoutEnding(path).replace(/(?:^|\/)(?:mod|lib|main)$/, '')], '/'),
  hasSubtests: true,
}

function withoutRawMark(name: string): string {
  return name.replace(/^r#/, '')
}

const readClassAndMethod = ({ groups, name }: TestResult) => [
  [
    ...split(groups, /[.$\\+]|::/),
    ...split([name.replace(/(?:[[({]| with data set ).*/s, '').trim()], '#').slice(-1),
  ],
]

const JAVA: Convention = {
  read: readClassAndMethod,
  namesOf: ({ names }) => names.map((name) => name.replace(/[[({].*/s, '').trim()),
  placeOf: (path) => split([parentOf(path)], '/'),
  inherits: true,
}

/** In these languages, a package need not be named as its folder is. */
const KOTLIN: Convention = { ...JAVA, ignoresPlace: true }

const CONVENTIONS: [RegExp, Convention][] = [
  [/\.py$/, PYTHON],
  [/\.go$/, GO],
  [/\.rs$/, RUST],
  [/\.java$/, JAVA],
  [/\.(?:kts?|scala|groovy|cs|php|swift)$/, KOTLIN],
]

export function conventionOf(path: string): Convention {
  return CONVENTIONS.find(([files]) => files.test(path))?.[1] ?? TITLES
}

/** Reads from a test runner's log which tests fail, so that the others can still guard the project. */

export interface Exclusion {
  /** Test files, or single tests. */
  names: string[]
  /** The arguments that leave them out. */
  words: string[]
  /** Or the variables that do. */
  env?: Record<string, string>
}

interface Runner {
  command: RegExp
  /** Undefined if more tests fail than pass, because the rest would check too little. */
  read(log: string, paths: string[]): Exclusion | undefined
}

const MAX_LEFT_OUT = 30

const captureAll = (log: string, pattern: RegExp) =>
  [...log.matchAll(pattern)].map(([, text = '']) => text)
const unique = (texts: string[]) => [...new Set(texts)].sort()

const patternForAnyOf = (names: string[]) =>
  `^(${names.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('|')})$`

/** By the runner's last line of totals, such as "2 failed, 40 passed". */
function doMostPass(log: string): boolean {
  const total = (word: string) =>
    Number(captureAll(log, RegExp(`(\\d+) (?:tests? )?${word}`, 'g')).at(-1) ?? 0)
  return total('pass(?:ed|ing)') > total('fail(?:ed|ing)')
}

const byFile = (flag: (file: string) => string[]) => (log: string, paths: string[]) => {
  // A project's name may come first. Vitest puts it between bars only when it has no colours.
  const names = unique(captureAll(log, /^ *FAIL +(?:\|[^|]+\| +|\S+ +)??(\S+\.[cm]?[jt]sx?)\b/gm))
  // A project names its files from its own root, and the flag would leave out that name in every project.
  const isAmbiguous = (name: string) =>
    !paths.includes(name) && paths.filter((path) => path.endsWith(`/${name}`)).length > 1
  const isUsable = doMostPass(log) && !names.some(isAmbiguous)
  return isUsable ? { names, words: names.flatMap(flag) } : undefined
}

const RUNNERS: Runner[] = [
  { command: /\bpytest\b/, read: readPytest },
  { command: /\bava\b/, read: readAva },
  { command: /\bmocha\b/, read: readMocha },
  { command: /\bvitest\b/, read: byFile((file) => [`--exclude=${file}`]) },
  { command: /\bjest\b/, read: byFile((file) => [`--testPathIgnorePatterns=${file}`]) },
  { command: /^go test\b/, read: readGo },
  { command: /^cargo test\b/, read: readCargo },
  // Many programs wrap Node's own runner, so only its log can tell.
  { command: /./, read: readNodeTest },
]

/** `line` is the command that ran the tests, and `paths` are the files below its folder. */
export function findFailingTests(
  line: string,
  log: string,
  paths: string[],
): Exclusion | undefined {
  const found = RUNNERS.find(({ command }) => command.test(line))?.read(log, paths)
  return found && found.names.length > 0 && found.names.length <= MAX_LEFT_OUT ? found : undefined
}

function readPytest(log: string): Exclusion | undefined {
  const summary = log.slice(log.lastIndexOf('short test summary info'))
  const names = unique(
    captureAll(summary, /^(?:FAILED|ERROR) (\S+\.py(?:::[^\s[]+(?:\[.*?\](?= - |$))?)?)/gm),
  )
  // A file that cannot be imported stops pytest before any test runs.
  const collected = Number(/collected (\d+) item/.exec(log)?.[1] ?? 1)
  const isUsable = /errors? during collection/.test(log) ? collected > 0 : doMostPass(log)
  const words = names.map((name) => `${name.includes('::') ? '--deselect' : '--ignore'}=${name}`)
  return isUsable ? { names, words } : undefined
}

/** Go does not count the tests that pass, but each test file has one at least. */
function readGo(log: string, paths: string[]): Exclusion | undefined {
  const names = unique(captureAll(log, /^--- FAIL: (\w+) /gm))
  const testFiles = paths.filter((path) => path.endsWith('_test.go'))
  return names.length < testFiles.length
    ? { names, words: [`-skip=${patternForAnyOf(names)}`] }
    : undefined
}

function readCargo(log: string): Exclusion | undefined {
  const names = unique(captureAll(log, /^test (\S+) \.\.\. FAILED$/gm))
  const words = ['--', '--exact', ...names.map((name) => `--skip=${name}`)]
  return captureAll(log, /^test (\S+) \.\.\. ok$/gm).length > names.length
    ? { names, words }
    : undefined
}

/** It reports in TAP or in its own form. Skipping by name needs Node 22. */
function readNodeTest(log: string): Exclusion | undefined {
  const total = (word: string) =>
    Number(captureAll(log, RegExp(`^[#ℹ] ${word} (\\d+)$`, 'gm')).at(-1))
  if (!(total('pass') > total('fail'))) return undefined
  const names = unique([
    ...captureAll(log.split('✖ failing tests:')[1] ?? '', /^✖ (.+) \([\d.]+ms\)$/gm),
    ...captureAll(
      log,
      /^ *not ok \d+ - (.+)\n(?: +\S.*\n){1,5}? +failureType: '(?!subtestsFailed)/gm,
    ),
  ])
  const NODE_OPTIONS = `--test-skip-pattern=${JSON.stringify(patternForAnyOf(names))}`
  return { names, words: [], env: { NODE_OPTIONS } }
}

/** Below its totals, Mocha numbers the failures, each with its suites and its title on lines of their own. */
function readMocha(log: string): Exclusion | undefined {
  const totals = [...log.matchAll(/^ {2}\d+ passing.*\n(?:.*pending\n)? {2}\d+ failing/gm)].at(-1)
  if (!totals || !doMostPass(totals[0])) return undefined
  const headings = captureAll(log.slice(totals.index), /^ {2}\d+\) ((?:.+\n)*?.+):$/gm)
  const names = unique(headings.map((heading) => heading.replace(/\n */g, ' ')))
  return { names, words: ['--invert', `--grep=${patternForAnyOf(names)}`] }
}

/** AVA prints "file › title", where the file has lost its folder and what marks it as a test. */
function readAva(log: string, paths: string[]): Exclusion | undefined {
  const [passed, reported] = [
    captureAll(log, /^ {2}✔ (.+)/gm),
    captureAll(log, /^ {2}✘ \[fail\]: (.+)/gm),
  ]
  // There the error follows the title. The details further down have the title alone.
  const headings = captureAll(log.slice(log.indexOf('\n  ─\n')), /(?<=\n\n) {2}(\S.*)\n\n/g)
  const failed = unique(
    headings.filter((it) => reported.some((line) => `${line} `.startsWith(`${it} `))),
  )
  if (passed.length <= failed.length) return undefined

  const prefixOf = (title: string) => title.slice(0, title.lastIndexOf(' › ') + 1)
  const among = (titles: string[], prefix: string) => titles.filter((it) => prefixOf(it) === prefix)
  const fileOf = (prefix: string) => {
    const isMostlyFailing = among(failed, prefix).length > among(passed, prefix).length
    const stem = `/${prefix.trim().replaceAll(' › ', '/')}`
    const hasSameStem = (path: string) =>
      `/${path}`.replace(/(?:\.(?:test|spec))?\.\w+$/, '').endsWith(stem)
    const files = paths.filter((path) => /test|spec/.test(path) && hasSameStem(path))
    return isMostlyFailing && files.length === 1 ? files[0] : undefined
  }
  const files = unique(failed.flatMap((title) => fileOf(prefixOf(title)) ?? []))
  const titles = failed.filter((title) => !fileOf(prefixOf(title)))
  return {
    names: [...files, ...titles],
    words: [
      ...(files.length > 0 ? ['**/*', ...files.map((file) => `!${file}`)] : []),
      ...titles.map((title) => `--match=!${title.replace(/^.* › /, '')}`),
    ],
  }
}

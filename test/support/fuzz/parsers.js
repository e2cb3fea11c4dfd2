/**
 * Every parser that we wrote. Each has a valid `sample`, or a `file` of the sample project, and
 * `load` gives the function that reads such a text.
 */
import { readdirSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { CHECKOUT, declarationOf } from '../concorde.js'
import { RUNS } from '../reports/fixtures.js'
import { importTypeScript } from '../source.js'
import { TEST_SOURCES } from '../test-sources.js'
import * as samples from './samples.js'

/** A parser among the exports of `sources`, which are paths in lib/. */
function of(sources, sample, parse) {
  const load = async (root) => {
    const modules = await Promise.all(
      [sources].flat().map((path) => importTypeScript(`lib/${path}.ts`)),
    )
    const lib = Object.assign({}, ...modules)
    // As when a file is read, half a surrogate pair does not get through.
    return (text) => parse(lib, text.toWellFormed(), root)
  }
  return { sample, load }
}

/** A whole command, in this process, on a project whose `file` holds the text. */
function through(name, file) {
  const load = (root) => async (text) => {
    writeFileSync(join(root, file), text)
    const command = createRequire(CHECKOUT)(`./dist/bin/concorde-${name}.cjs`).default
    const printed = JSON.stringify((await command.invoke({ root })).output)
    const at = printed.indexOf('"internal_error"')
    if (at >= 0) throw new Error(printed.slice(at, at + 300))
  }
  return { file: () => file, load, isSlow: true }
}

const wordsOf = (text) => text.replaceAll('\0', '').split(' ')

const TEST_READERS = ['find-tests', 'pair-tests', 'replace-tests'].map(
  (name) => `spec/tests/${name}`,
)
const marking = (path, sample, name) =>
  of([...TEST_READERS, 'spec/declarations/mark'], sample, (lib, text) => {
    const tests = lib.findTests(path, text)
    for (const { start, end } of tests) {
      if (!(start < end && end <= text.length)) throw new Error(`a test lies at ${start} to ${end}`)
    }
    const [[former, now] = []] = lib.pairTests(lib.findTests(path, sample), tests)
    if (now) lib.replaceTest(text, now, sample, former)
    lib.combineCodeAndTests(path, text, sample)
    lib.combineCodeAndTests(path, sample, text)
    if (!name) return
    lib.removeMark(path, lib.addMark(path, text, name, 'scenario.a.new'), name, 'scenario.a.new')
  })

const amending = (source, sample, amendmentOf) =>
  of(`distribution/install/${source}`, sample, (lib, text) => {
    const { add, remove, path } = amendmentOf(lib)
    remove(add(text, path), path)
  })

const DISCOVERY = [
  'repository/repository',
  'repository/ecosystems/all',
  'repository/packages',
  'init/discover/uses',
]
const discovering = (path, sample) =>
  of(['base/project/scripts', ...DISCOVERY.map((name) => `spec/${name}`)], sample, (lib, text) => {
    const members = Object.entries(samples.MANIFESTS).map(([name, each]) => [
      `packages/a-long-name-of-a-package/${name}`,
      each,
    ])
    const files = { ...Object.fromEntries(members), [path]: text }
    const tree = { content: (file) => Buffer.from(files[file]) }
    const repository = new lib.Repository(tree, Object.keys(files))
    const packages = lib.ECOSYSTEMS.flatMap((ecosystem) => lib.findPackages(repository, ecosystem))
    lib.findPackageDependencies(repository, packages)
    lib.commandsIn(repository, '', 'test')
  })

/** Each file has a Module of its own, which also divides the Go package. */
const importing = (path, sample) =>
  of(['spec/drift/codebase/codebase', 'spec/drift/sources'], sample, (lib, text) => {
    const files = { ...samples.MANIFESTS, 'a/b.go': 'package a', [path]: text }
    const tree = { content: (file) => Buffer.from(files[file]) }
    const owners = new Map(Object.keys(files).map((id) => [id, [{ id }]]))
    return lib.readSources(new lib.Codebase('/', tree, Object.keys(files), owners), [path])
  })

const REPORTS = ['execution/reports/parse-report', 'execution/reports/locate']
const MATCHING = ['spec/tests/find-tests', 'method/proof/match-results']
const reporting = (sources, sample) =>
  of([...REPORTS, ...MATCHING], sample, async (lib, text) => {
    const reported = await lib.parseReport(text).catch((error) => {
      // The check's result gives its message as the reason why there are no results.
      if (!error.constructor.name.includes('UnreadableReport')) throw error
      return []
    })
    const paths = Object.keys(sources)
    const project = { root: '/project', paths, readText: (path) => sources[path] ?? '' }
    const tests = paths.flatMap((path) => lib.findTests(path, sources[path]))
    lib.matchResults(tests, lib.locateTests(reported, project, ''))
  })

const issueFile = (root) => `.concorde/issues/${readdirSync(join(root, '.concorde/issues'))[0]}`

const feedEvents = (events, text) => {
  for (const line of text.split('\n')) events.handleLine(line)
  events.finish(0, '')
}

export const PARSERS = {
  'a reading': through('spec-validation', 'specs/a/promises.md'),
  "a Module's entry": through('spec-validation', 'specs/a/module.md'),
  'a contract': through('spec-validation', 'specs/a/contract.md'),
  metadata: through('spec-validation', 'specs/a/module.md.json'),
  'the glossary': through('spec-validation', 'specs/glossary.json'),
  'a checks file': through('spec-validation', '.concorde/checks/module.a.json'),
  "drift's tsconfig.json": through('drift', 'src/a/tsconfig.json'),
  "drift's package.json": through('drift', 'src/b/package.json'),
  'an Issue record': {
    ...of('issues/record', undefined, (lib, text, root) =>
      lib.parseRecord(Buffer.from(text), issueFile(root)),
    ),
    file: issueFile,
  },

  D2: of('spec/diagram/parse', samples.D2, ({ parseDiagram }, text) => {
    try {
      parseDiagram(text, 1)
    } catch (error) {
      // Validation makes a finding of it.
      if (!error.constructor.name.includes('UnsupportedD2Error')) throw error
    }
  }),
  JSON: of('base/json/json', samples.JSON_TEXT, (lib, text) =>
    lib.parseJson(text, 'a.json', 'invalid').locate(['b:', 'c']),
  ),

  'declarations in JavaScript': marking(
    'a.test.ts',
    `${samples.JAVASCRIPT}it('other', h)\n`,
    'other',
  ),
  'declarations in Python': marking('test_a.py', samples.PYTHON, 'TestSum::test_other'),
  'declarations in Go': marking('a_test.go', samples.GO, 'TestOther'),
  ...Object.fromEntries(
    Object.entries(TEST_SOURCES).map(([path, text]) => [`tests in ${path}`, marking(path, text)]),
  ),
  'imports in JavaScript': of('spec/drift/javascript/scan/scan', samples.JAVASCRIPT, (lib, text) =>
    ['.js', '.ts', '.astro', '.mdx', '.scss'].map((extension) => lib.scanWebFile(text, extension)),
  ),
  'imports in Python': of('spec/drift/python/scan', samples.PYTHON, (lib, text) =>
    lib.scanPython(text),
  ),
  ...Object.fromEntries(
    Object.entries(samples.SOURCES).map(([path, sample]) => [
      `imports in ${path}`,
      importing(path, sample),
    ]),
  ),
  ...Object.fromEntries(
    Object.entries(samples.MANIFESTS).map(([path, sample]) => [
      `discovery's ${path}`,
      discovering(path, sample),
    ]),
  ),

  "the docsite's Markdown and HTML": of(
    ['spec/docsite/markdown/render', 'spec/docsite/html/ids', 'spec/reading/reading'],
    samples.HTML,
    (lib, text) => {
      const specs = { tree: { kind: () => 'missing' } }
      const tools = { highlight: (code) => code, draw: async () => 'no drawing' }
      const site = { specs, routes: new Map(), scenarios: new Map(), warnings: new Set(), tools }
      return lib.renderDocument(
        { site, reading: new lib.Reading('a.md', text), ids: new lib.PageIds() },
        'A',
      )
    },
  ),

  arguments: of(
    ['cli/arguments', 'cli/input'],
    'job --goal=Work --modules module.a,module.b module.c --base main',
    (lib, text) => {
      const { parameters } = declarationOf('task open')
      lib.checkInput(lib.parseArguments(wordsOf(text), parameters), parameters)
    },
  ),
  "a session's call": of(
    ['cli/arguments', 'coordination/sessions/boundary/allowed-calls', 'base/project/project'],
    '--modules module.a --junit src/../out/junit.xml',
    (lib, text, root) => {
      const policy = { task: 'job', project: lib.findProject(root) }
      const given = lib.parseArguments(wordsOf(text), declarationOf('check').parameters)
      try {
        lib.requireCallWithinTask(policy, 'check', {
          ...given,
          root,
          junit: [given.junit ?? []].flat().map((path) => `${root}/${path}`),
        })
      } catch (error) {
        // The gate refuses with the system's own words, as for a name that is too long.
        if (!error.syscall) throw error
      }
    },
  ),
  "a merge's --check": of(
    'coordination/merge/check-list',
    `sh -c 'a && b' "c \\" d" $'e\\n' f\\ g`,
    (lib, text) => lib.parseCheckCommand(text),
  ),
  'a line to complete': of(
    'distribution/completion/line',
    `A=b concorde --root ~/c task \\\n open "d e" 'f`,
    (lib, text) => lib.readLine(text),
  ),

  ...Object.fromEntries(
    Object.entries(RUNS).map(([runner, { sources, reports }]) => [
      `the report of ${runner}`,
      reporting(sources, Object.values(reports)[0]),
    ]),
  ),
  'a computed title': of(
    MATCHING,
    RUNS.jest.sources['cart.test.js'] + RUNS.mocha.sources['cart.test.js'],
    (lib, text) =>
      lib.matchResults(lib.findTests('a.test.js', text), [
        { file: 'a.test.js', groups: ['cart'], name: 'adds 1 & more', status: 'passed' },
      ]),
  ),

  "a command's output": of(
    ['harness/backends/command/output', 'harness/worker/result'],
    samples.COMMAND_OUTPUT,
    (lib, text) => {
      const printed = new lib.CommandOutput()
      for (const line of text.split('\n')) printed.add(line)
      // As when it is recorded.
      JSON.stringify(lib.ResultSchema.ANY_OUTPUT.validate(printed.result, { needsOutput: true }))
    },
  ),
  "Claude Code's output": of('harness/backends/claude/events', samples.CLAUDE_OUTPUT, (lib, text) =>
    feedEvents(new lib.Events(true), text),
  ),
  "pi's output": of('harness/backends/pi/events', samples.PI_OUTPUT, (lib, text) =>
    feedEvents(new lib.Events({ turnsLeft: 9, budgetLeft: null }), text),
  ),
  'a place that a worker cites': of(
    'method/output/locations',
    '`./specs/a.md#L12C3 - L14 (the end)`',
    (lib, text) => lib.normalizeLocation('/project', text),
  ),

  'CLAUDE.md': amending(
    'guidance',
    '# Mine\n\n<!-- concorde:start -->\nOld\n<!-- concorde:end -->\n\nMore\n',
    (lib) => lib.createGuidanceEdit('/no-project', 'CLAUDE.md', 'Ours\n'),
  ),
  '.gitignore': amending(
    'ignore-rules',
    'dist/\n\n# Written by Concorde at run time\n.concorde/locks/\nbin\n',
    (lib) => lib.createGitignoreEdit(['kernel', 'spec'], [lib.LAUNCHER_EXCEPTION]),
  ),
  '.mcp.json': amending(
    'mcp-servers',
    samples.SETTINGS,
    (lib) => lib.listMcpJsonEdits('/no-project', ['coordination'])[0],
  ),
  'settings.json': amending('hooks', samples.SETTINGS, (lib) => lib.MAIN_HOOK_EDIT),
  "Gemini's settings": amending(
    'hooks',
    samples.SETTINGS.replace('\n', ' // ours\n  /* all */'),
    (lib) => lib.listGuardHookEdits('/no-project', 'gemini')[0],
  ),
}

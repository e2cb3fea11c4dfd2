/** Which commands `setup` tries, and what it reads from their logs. */

import { readFileSync } from 'node:fs'
import { Project } from '../support/project.js'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'

const { findCandidates } = await importTypeScript('lib/distribution/setup/candidates.ts')
const { argvOf } = await importTypeScript('lib/distribution/setup/candidate.ts')
const { findFailingTests } = await importTypeScript('lib/distribution/setup/failing-tests.ts')
const { buildDefinition } = await importTypeScript('lib/distribution/setup/checks-file.ts')
const { findReporting } = await importTypeScript('lib/distribution/setup/reporting.ts')

function candidatesOf(contents, folders = []) {
  const text = (path) =>
    typeof contents[path] === 'object' ? JSON.stringify(contents[path]) : contents[path]
  const project = {
    root: '/nowhere',
    files: Object.keys(contents),
    has: (path) => path in contents,
    text,
  }
  const places = ['', ...folders].map((folder) => ({
    folder,
    module: 'module.a',
    idPrefix: 'check',
  }))
  return findCandidates(project, places, '.venv/bin/python')
}

const titleOf = ({ folder, command }) => folder + command
const npm = (scripts, more) => ({ 'package.json': { scripts, ...more } })
const workspace = (test, own) => ({
  ...npm({ test }, { workspaces: ['a'] }),
  'a/package.json': { scripts: { test: own } },
})

const PROJECTS = {
  'scripts that only print': [
    npm({ test: 'echo "no test specified" && exit 1', lint: 'true' }),
    [],
  ],
  'pnpm by its lockfile': [
    { ...npm({ test: 'vitest', typecheck: 'tsc' }), 'pnpm-lock.yaml': '' },
    ['pnpm test', 'pnpm run typecheck'],
  ],
  'Yarn by its field, and types in the build': [
    npm({ build: 'tsc && vite build' }, { packageManager: 'yarn@4.0.0' }),
    ['yarn run build'],
  ],
  'watching and rewriting': [
    npm({
      test: 'jest --watchAll -u',
      lint: 'run-s lint:*',
      'lint:a': 'prettier -w .',
      'lint:b': 'xo',
    }),
    ['jest', 'prettier --check .', 'npm run lint:b'],
  ],
  'a step that depends on the shell before it': [
    npm({ test: 'cd web && vitest watch "a && b"' }),
    ['cd web && vitest run "a && b"'],
  ],
  'scripts that call each other': [npm({ test: 'npm run a', a: 'npm test && ava' }), ['npm test']],
  'a workspace that delegates': [workspace('turbo run test', 'jest'), ['npm test']],
  'a workspace whose runner searches': [workspace('vitest run', 'vitest'), ['npm test']],
  'a workspace with tests of its own': [
    workspace('vitest run e2e', 'vitest'),
    ['npm test', 'a/npm test'],
  ],
  'a Cargo workspace': [
    { 'Cargo.toml': '[workspace]', 'a/Cargo.toml': '', 'rustfmt.toml': '' },
    ['cargo test --workspace', 'cargo fmt --check'],
  ],
  'Maven modules': [{ mvnw: '', 'pom.xml': '', 'a/pom.xml': '' }, ['./mvnw test']],
  'Go modules, and make': [
    {
      'go.mod': '',
      'a/go.mod': '',
      Makefile: 'test:\n\t$(MAKE) unit\nunit:\n\t$(GO) test .\nlint: tidy\ntidy:\n\tlinter --fix\n',
    },
    ['go test ./...', 'go vet ./...', 'a/go test ./...', 'a/go vet ./...'],
  ],
  'make with tests of its own': [
    { 'go.mod': '', Makefile: 'check:\n\t./e2e.sh\n' },
    ['go test ./...', 'make check', 'go vet ./...'],
  ],
  'Python with tox': [
    { 'pyproject.toml': '[tool.ruff]\n[tool.mypy]\n', 'tox.ini': '[testenv]\ncommands = pytest' },
    ['pytest', 'ruff check', 'mypy'],
  ],
  'Python with no settings': [{ 'tests/test_a.py': '' }, ['pytest']],
}

t.test(
  'each piece of work is tried once, and never in a form that watches or rewrites',
  async (t) => {
    for (const [name, [contents, expected]] of Object.entries(PROJECTS)) {
      t.strictSame(candidatesOf(contents, ['a/']).map(titleOf), expected, name)
    }
    const [ruff] = candidatesOf({ 'ruff.toml': 'fix = true' })
    t.strictSame(argvOf(ruff).slice(-3), ['ruff', 'check', '--no-fix'])
  },
)

t.test('the steps of a script include its hooks, and leave out what judges nothing', async (t) => {
  const scripts = { pretest: 'node gen.js', test: 'xo&&rm -rf a && ava 2>&1', posttest: 'tsc' }
  t.strictSame(candidatesOf(npm(scripts))[0].fallbacks.map(titleOf), [
    'npm run pretest',
    'xo',
    'npm run pretest && ava 2>&1',
    'npm run posttest',
  ])
})

const AVA_LOG = `
  ✔ main › one
  ✔ main › two
  ✔ main › three
  ✘ [fail]: browser › opens Rejected promise returned by test
  ✘ [fail]: main › slow one
  ─

  browser › opens

  Rejected promise returned by test. Reason:



  main › slow one

  ─

  2 tests failed
`

t.test("the tests that fail are read from each runner's log, unless most fail", async (t) => {
  const words = (line, log) =>
    findFailingTests(line, log, ['test/browser.ts', 'test/main.ts'])?.words
  t.strictSame(words('ava', AVA_LOG), ['**/*', '!test/browser.ts', '--match=!slow one'])
  const summary = '= short test summary info =\n'
  t.strictSame(words('pytest', `${summary}FAILED a.py::b[c - d] - no\n1 failed, 2 passed`), [
    '--deselect=a.py::b[c - d]',
  ])
  const uncollected = `collected 4 items\n${summary}ERROR a.py\n1 error during collection`
  t.strictSame(words('pytest', uncollected), ['--ignore=a.py'])
  const vitest = ' FAIL  src/a.test.ts > adds\n Tests  1 failed | 5 passed (6)'
  t.strictSame(words('vitest run', vitest), ['--exclude=src/a.test.ts'])
  for (const label of ['|node|', ' node ']) {
    const inProject = vitest.replace('FAIL ', `FAIL  ${label}`)
    t.strictSame(words('vitest run', inProject), ['--exclude=src/a.test.ts'])
  }
  t.equal(findFailingTests('vitest', vitest, ['x/src/a.test.ts', 'y/src/a.test.ts']), undefined)
  t.equal(words('jest', 'FAIL a.test.js\nTests: 5 failed, 1 passed, 6 total'), undefined)
  const mocha = '  9 passing (1s)\n  1 failing\n\n  1) cart\n       adds (twice):\n     Error: no\n'
  t.strictSame(words('mocha', mocha), ['--invert', '--grep=^(cart adds \\(twice\\))$'])
  const cargo = 'test a ... ok\ntest b ... ok\ntest c::d ... FAILED\n'
  t.strictSame(words('cargo test', cargo), ['--', '--exact', '--skip=c::d'])
  const go = (paths) => findFailingTests('go test ./...', '--- FAIL: TestA (0.0s)\n', paths)?.words
  t.strictSame(go(['a_test.go', 'b_test.go']), ['-skip=^(TestA)$'])
  t.equal(go(['a_test.go']), undefined)
  const node = 'ℹ pass 5\nℹ fail 1\n✖ failing tests:\n\n✖ a "b" (1.5ms)\n'
  t.strictSame(findFailingTests('borp', node, []).env, {
    NODE_OPTIONS: '--test-skip-pattern="^(a \\"b\\")$"',
  })
  t.equal(words('tap', vitest), undefined)
})

t.test(
  'each runner is told to report, wherever an argument or a variable reaches it',
  async (t) => {
    const reportingOf = (contents) => {
      const [candidate] = candidatesOf(contents, ['a/'])
      const reporting = findReporting(candidate)
      const { argv, env, reports = [] } = buildDefinition({ ...candidate, reporting }, 1)
      const variables = Object.keys(env ?? {}).filter((name) => name !== 'CI')
      return [...variables, ...argv, ...reports].join(' ')
    }
    const jest = '--json --outputFile={report}'
    const make = (recipe) => ({ Makefile: `test:\n\t${recipe}\n` })
    const cases = [
      [npm({ test: 'xo && jest --ci' }), `npm run test -- ${jest}`],
      [npm({ test: 'xo && npm run unit', unit: 'jest' }), `npm run test -- -- ${jest}`],
      [npm({ test: 'npm run unit', unit: 'jest' }), `npm run unit -- ${jest}`],
      [npm({ test: 'jest --watch' }), "npm exec --call jest --json '--outputFile={report}'"],
      [npm({ test: 'jest | tee log' }), 'npm test'],
      [npm({ test: 'ava && tsd' }), 'npm test {log}'],
      [npm({ test: 'c8 node --test && tsd' }), 'NODE_OPTIONS npm test'],
      [
        workspace('npm test --workspaces', 'jest'),
        'npm run test -- -- --json --outputFile=.test-report.json **/.test-report.json',
      ],
      [{ 'tests/test_a.py': '' }, '{python} -m pytest --junitxml={report}'],
      [make('python -m pytest -x'), 'PYTEST_ADDOPTS make test'],
      [make('go test ./...'), 'GOFLAGS make test {log}'],
      [{ 'go.mod': '' }, 'go test ./... -json {log}'],
      [{ 'Cargo.toml': '' }, 'cargo test --no-fail-fast {log}'],
      [{ 'pom.xml': '' }, 'mvn --batch-mode --offline test **/target/surefire-reports/TEST-*.xml'],
    ]
    for (const [contents, expected] of cases) t.equal(reportingOf(contents), expected)
  },
)

t.test(
  'one flaky test does not cost a check its report, but a report that breaks it goes',
  async (t) => {
    const { addPassingCommandsAsChecks } = await importTypeScript(
      'lib/distribution/setup/try-candidates.ts',
    )
    const reportsAfter = async (...statuses) => {
      const { root } = new Project(t)
      const trial = async ([candidate]) => {
        const tests = candidate.reporting && { passed: 5, failed: 0, skipped: 0 }
        return [{ candidate, result: { status: statuses.shift(), seconds: 1, tests }, log: '' }]
      }
      await addPassingCommandsAsChecks(
        { root },
        candidatesOf(npm({ test: 'vitest run' })),
        [],
        trial,
      )
      t.same(statuses, [])
      return readFileSync(`${root}/.concorde/checks/module.a.json`, 'utf8').includes('{report}')
    }
    t.equal(await reportsAfter('failed', 'passed', 'passed'), true)
    t.equal(await reportsAfter('failed', 'passed', 'failed'), false)
  },
)

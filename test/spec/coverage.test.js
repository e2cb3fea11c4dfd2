import { projectWith } from '../support/project.js'
import { scenarios } from '../support/specs.js'
import t from '../support/tap.js'

const project = projectWith(t, {
  modules: {
    a: { binds: ['a/'], documents: { promises: scenarios('a.one', 'a.two') } },
    b: { binds: ['b/'], documents: { promises: scenarios('b.one') } },
    c: { documents: { promises: scenarios('c.one') } },
  },
  files: {
    'a/a.js': '// verifies:\n',
    'b/b.test.js': "// verifies: scenario.a.one, scenario.b.one\ntest('both', () => {})\n",
  },
})
const coverage = (...flags) => project.concorde(['coverage', ...flags])

t.test('each scenario comes with its place and its tests', async (t) => {
  const { status, json, stderr } = coverage()
  t.equal(status, 0)
  t.strictSame(json.result.scenarios[0], {
    id: 'scenario.a.one',
    title: 'It answers',
    module: 'module.a',
    path: 'specs/a/promises.md',
    line: 3,
    status: 'covered',
    tests: [{ path: 'b/b.test.js', line: 1, name: 'both' }],
  })
  const summary = { scenarios: 4, covered: 2, uncovered: 1, exempt: 1, percent: 66.66 }
  t.strictSame(json.result.summary, summary)
  t.match(stderr, 'Left out 1 malformed declaration')
})

t.test("--modules keeps those Modules' scenarios, wherever their tests lie", async (t) => {
  const { stdout } = coverage('--modules', 'module.a,module.c', '--format', 'text')
  t.strictSame(stdout.split('\n'), [
    'module.a',
    '  covered    scenario.a.one  specs/a/promises.md:3',
    '               b/b.test.js:1  both',
    '  uncovered  scenario.a.two  specs/a/promises.md:8',
    '',
    'module.c',
    '  exempt     scenario.c.one  specs/c/promises.md:3',
    '',
    '1 of 2 scenarios covered (50%), and 1 exempt',
    '',
  ])
})

t.test('--min is a gate, which a Module that binds nothing passes', async (t) => {
  const { status, json, stderr } = coverage('--min', '66.7')
  t.same([status, json.status, json.result.scenarios.length], [1, 'invalid', 4])
  t.match(stderr, '--min asks for 66.7%')
  t.equal(coverage('--modules', 'module.a', '--min', '50').status, 0)
  t.equal(coverage('--modules', 'module.c', '--min', '100').status, 0)
})

t.test('a wrong Module or percentage is refused', async (t) => {
  t.equal(coverage('--modules', 'module.x').json.error.code, 'unknown_module')
  for (const min of ['101', '-1', 'most']) t.equal(coverage(`--min=${min}`).status, 3, min)
})

t.test('a Module that cannot be read is refused, since it may hold tests', async (t) => {
  project.write({ 'specs/b/module.md.json': '{' })
  t.equal(coverage('--modules', 'module.a').json.error.code, 'specs_unloadable')
})

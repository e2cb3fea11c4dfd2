import { projectWith } from '../../support/project.js'
import { testRules } from '../../support/rules.js'
import { scenarios } from '../../support/specs.js'
import t from '../../support/tap.js'

const TEST = 'src/a.test.js'
const PROMISES = 'specs/a/promises.md'
const CHECKS = '.concorde/checks/module.a.json'

const project = projectWith(t, {
  modules: {
    a: {
      binds: ['src/', '.gitignore'],
      contains: ['b'],
      documents: { promises: scenarios('a.one') },
    },
    b: { documents: { promises: scenarios('b.one') } },
  },
  files: { [TEST]: "// verifies: scenario.a.one\ntest('one', () => {})\n" },
})

const write = (path, content) => (project) => project.write({ [path]: content })
const comment = (text) => write(TEST, `\n// ${text}\ntest('one', () => {})\n`)
const reading = (text) => write(PROMISES, `${scenarios('a.one')}\n${text}\n`)
const check = (fields) => ({ id: 'unit', argv: ['true'], timeout_seconds: 9, ...fields })
const checks = (...all) => write(CHECKS, { checks: all.map(check) })
const inputs = (...paths) => checks({ inputs: paths })

const inReading = (when, fails, passes) => ({
  rule: 'CHK.evidence.no-spec-coverage',
  when,
  fails: reading(fails),
  passes: reading(passes),
  at: `${PROMISES}:8`,
  says: /fence/,
})

testRules(t, project, [
  {
    rule: 'CHK.verifies.resolves',
    when: 'a test names an unknown scenario',
    fails: comment('verifies: scenario.a.onee'),
    passes: comment('verifies: scenario.b.one'),
    at: `${TEST}:2`,
    says: /Did you mean scenario\.a\.one\?/,
  },
  inReading('a comment', '// verifies: scenario.a.one', '~~~\n// verifies: scenario.a.one\n~~~'),
  inReading('a comment that reads as a heading', '# verifies: scenario.a.one', '# Verifies: sums'),
  inReading(
    'a decorator',
    'See @verifies("scenario.a.one").',
    'See `@verifies("scenario.a.one")`.',
  ),
  inReading('HTML', '<div>@verifies("scenario.a.one")</div>', '<!-- @verifies("scenario.a") -->'),
  {
    rule: 'CONCORDE-COVERAGE-001',
    when: 'a scenario has no test, and its Module binds files',
    fails: write(PROMISES, scenarios('a.one', 'a.two')),
    passes: write('specs/b/promises.md', scenarios('b.one', 'b.two')),
    at: `${PROMISES}:8`,
    says: /\/\/ verifies: scenario\.a\.two/,
  },
  {
    rule: 'CONCORDE-COVERAGE-003',
    when: 'a comment holds more than ids',
    fails: comment('verifies: scenario.a.one (slow)'),
    passes: comment('verifies: that one is one'),
    at: `${TEST}:2`,
    says: /"\(slow\)"[\s\S]*verifies: scenario\.a\.one$/,
  },
  {
    rule: 'CONCORDE-COVERAGE-003',
    when: 'no test follows',
    fails: write(TEST, '// verifies: scenario.a.one\nrun()\n'),
    passes: write(TEST, "// verifies: scenario.a.one\nrun()\nit('one')\n"),
    at: `${TEST}:1`,
    says: /no it, test or describe call/,
  },
  ...[
    ['an input is missing', inputs('src/*.js'), inputs('src/', TEST), ':10', /does not exist/],
    ['an input leaves the project', inputs('../home'), inputs('specs'), ':10', /leaves/],
    [
      'an input is linked',
      (project) => inputs('link/a.test.js')(project.link('link', 'src')),
      (project) => inputs(TEST)(project.link('link', 'src')),
      ':10',
      /symbolic link/,
    ],
    ['an id is repeated', checks({}, {}), checks({}, { id: 'other' }), ':11', /already has/],
    [
      'the file is not JSON',
      write(CHECKS, '{\n"checks": [],}'),
      write(CHECKS, '\ufeff{\r\n"checks": []}'),
      ':2',
      /not valid JSON/,
    ],
    ['the file is a folder', write(`${CHECKS}/x`, ''), checks(), '', /is a folder/],
  ].map(([when, fails, passes, line, says]) => {
    return { rule: 'CONCORDE-CHECK-001', when, fails, passes, at: CHECKS + line, says }
  }),
  {
    rule: 'CONCORDE-CHECK-001',
    when: 'the file is named for no Module',
    fails: write('.concorde/checks/modul.a.json', { checks: [] }),
    passes: write('.concorde/checks/README.md', 'Notes\n'),
    at: '.concorde/checks/modul.a.json',
    says: /Did you mean module\.a\?/,
  },
])

t.test("a Module's report holds the faults of its tests and checks", async (t) => {
  comment('verifies: scenario.a.gone')(inputs('gone')(project))
  const rulesOf = (module) =>
    project.concorde(['spec-validation', module]).json.findings.map(({ rule_id }) => rule_id)
  const all = ['CHK.verifies.resolves', 'CONCORDE-CHECK-001', 'CONCORDE-COVERAGE-001']
  t.strictSame([rulesOf('module.a'), rulesOf('module.b')], [all, []])
})

import { projectWith } from '../support/project.js'
import t from '../support/tap.js'

const drift = (project, args = [], options) => {
  const { status, stdout } = project.concorde(['drift', ...args], options)
  return { exit: status, ...JSON.parse(stdout) }
}
const placesOf = ({ findings }) => findings.map(({ source, line }) => `${source}:${line}`)

// verifies: scenario.spec.drift
t.test('only a direct uses or contains declares an import', async (t) => {
  const project = projectWith(t, {
    modules: {
      root: { binds: ['root.js'], contains: ['a', 'b'] },
      a: { binds: ['a/', 'shared.js'], uses: ['b'] },
      b: { binds: ['b/'], contains: ['inner'] },
      inner: { binds: ['inner/', 'shared.js'] },
    },
    files: {
      'root.js': "import './a/a.js'\nimport './inner/inner.js'\n",
      'a/a.js': "import '../b/b.js'\nimport '../root.js'\nimport '../inner/inner.js'\n",
      'b/b.js': "import '../shared.js'\nimport '../loose.js'\nimport 'react'\nimport './gone.js'\n",
      'inner/inner.js': "import '../shared.js'\n",
      'shared.js': "import './b/b.js'\n",
      'loose.js': '',
    },
  })
  const answer = drift(project, [], { cwd: 'a' })
  t.strictSame(placesOf(answer), ['a/a.js:2', 'a/a.js:3', 'root.js:2'])
  t.match(answer, { exit: 1, status: 'invalid' })
  t.match(answer.findings, [
    { subject_id: 'module.a', remediation: /not the reverse.*module use module\.a module\.root$/ },
    { remediation: /^The relation to module\.b does not reach/ },
    { subject_id: 'module.root' },
  ])
  t.match(answer.result, {
    summary: { imports: 11, internal: 1, crossing: 7, external: 1, unbound: 1, unresolved: 1 },
    unresolved: [{ path: 'b/b.js', line: 4, specifier: './gone.js', reason: 'not_found' }],
  })

  const printed = (format) => project.concorde(['drift', '--format', format]).stdout
  t.match(printed('text'), /\| import '\.\.\/root\.js'.*1 unresolved\.\n {2}b\/b\.js:4/s)
  t.match(printed('github'), '::error file=a/a.js,line=2,col=8,title=drift.undeclared-import::')
  t.match(JSON.parse(printed('sarif')).runs[0].results[0], { ruleIndex: 0, level: 'error' })

  project.write({ 'specs/b/module.md.json': '{' })
  t.match(drift(project), { exit: 3, error: { code: 'specs_unloadable' } })
  const { stderr } = project.concorde(['drift', '--format', 'github'])
  t.match(stderr, /^::error .*title=specs_unloadable::.*%0A/)
})

t.test('a uses is unused only where an import could have been seen', async (t) => {
  const project = projectWith(t, {
    modules: {
      web: { binds: ['web/'], contains: ['ui', 'api', 'db'], uses: ['ui', 'api'] },
      ui: { binds: ['ui/'] },
      api: { binds: ['api/'], uses: ['db'] },
      db: { binds: ['db/'] },
    },
    files: { 'web/a.ts': '', 'ui/a.js': '', 'api/a.rb': '', 'api/b.rb': '', 'db/a.rb': '' },
  })
  const answer = drift(project)
  t.match(answer, { exit: 0, findings: { length: 1 }, result: { unjudged_uses: { length: 2 } } })
  const [{ source, line, severity }] = answer.findings
  t.match([severity, project.read(source).split('\n')[line - 1]], ['warning', '"module.ui"'])
  t.equal(drift(project, ['--strict']).exit, 1)

  const withEdges = (input) => drift(project, ['--edges', '-'], { input })
  t.match(withEdges('[{"from": "api/a.rb", "to": "fmt"}]'), {
    findings: { length: 2, 1: { subject_id: 'module.api' } },
    result: { summary: { external: 1 } },
  })
  const edges = [
    { from: project.path('api'), to: './db/' },
    { from: 'db/a.rb', to: 'api\\b.rb', line: 7, kind: 'static' },
    { from: 'db/a.rb', to: 'api/gone.rb' },
    { from: 'gone.rb', to: 'db/a.rb' },
  ]
  const listed = withEdges(JSON.stringify(edges))
  t.strictSame(placesOf(listed), ['db/a.rb:7', `${source}:${line}`])
  t.match(listed.result.unresolved, [{ reason: 'not_found' }, { reason: 'unknown_importer' }])
  const stream = edges.map((edge) => JSON.stringify(edge, null, 2)).join('\n')
  t.strictSame(withEdges(`\ufeff${stream.replaceAll('\n', '\r\n')}`), listed)
  t.match(withEdges('{"from": "a", "to": "b"}\n{"from": "a"}\n'), {
    exit: 3,
    error: { code: 'invalid_edges', location: { line: 2 } },
  })
  t.match(withEdges(''), { exit: 3, error: { code: 'invalid_edges' } })
})

t.test('a baseline accepts old drift wherever its line moves, and no new drift', async (t) => {
  const project = projectWith(t, {
    modules: { a: { binds: ['a/'] }, b: { binds: ['b/'], uses: ['a'] } },
    files: { 'a/a.js': "import '../b/one.js'\n", 'b/one.js': '', 'b/two.js': '' },
  })
  const file = '.concorde/drift.json'
  t.match(drift(project, ['--write-baseline', file]), { exit: 0, artifacts: [file] })
  project.write({
    [file]: `\ufeff${project.read(file).replaceAll('\n', '\r\n')}`,
    'a/a.js': "\n\nconst one = require('../b/one')\n",
  })
  t.match(drift(project, ['--baseline', file, '--strict']), {
    exit: 0,
    result: { summary: { baselined: 2 } },
  })

  project.write({ 'a/a.js': "import '../b/two.js'\n" })
  const answer = drift(project, ['--baseline', file])
  t.strictSame(placesOf(answer), ['a/a.js:1'])
  t.strictSame(answer.result.stale_baseline, [{ from: 'a/a.js', to: 'b/one.js' }])

  t.equal(drift(project, ['--baseline', file, '--write-baseline', file]).exit, 1)
  t.strictSame(project.readJson(file), {
    schema_version: 1,
    imports: [],
    uses: [{ from: 'module.b', to: 'module.a' }],
  })
  t.match(drift(project, ['--baseline', 'a/a.js']).error, { code: 'invalid_baseline' })
  t.match(drift(project, ['--write-baseline', 'a']).error, { code: 'unwritable_file' })
})

// verifies: scenario.spec.drift-gaps
t.test('what drift has not understood fails --strict until the baseline accepts it', async (t) => {
  const project = projectWith(t, {
    modules: { a: { binds: ['a/'] }, b: { binds: ['b/'] } },
    files: {
      '.gitignore': 'made.js\n',
      'a/a.js': "import './made.js'\nimport '../b/made.js'\nimport(name)\n",
      'a/fixtures/one.js': "import './gone.js'\n",
      'a/plain.sh': 'echo .\n',
      'b/one.rb': '',
      'b/two.rb': '',
    },
  })
  const file = '.concorde/drift.json'
  const rulesOf = ({ findings }) => findings.map(({ rule_id }) => rule_id)
  t.match(drift(project), {
    exit: 0,
    findings: [],
    result: { summary: { unread: 2, unresolved: 4 } },
  })
  const failed = drift(project, ['--strict'])
  t.equal(failed.exit, 1)
  t.strictSame(placesOf(failed).slice(1), ['a/a.js:2', 'a/a.js:3', 'a/fixtures/one.js:1'])
  t.match(failed.findings[0], { source: 'b/one.rb', message: '2 files named *.rb' })

  project.write({ 'a/new.js': "import '../b/b.js'\n", 'b/b.js': '' })
  t.equal(drift(project, ['--accept-unread'], { cwd: 'a' }).exit, 1, 'it accepts no drift')
  project.write({ 'a/new.js': '', 'b/three.rb': '', 'a/fixtures/two.js': "import './gone.js'\n" })
  t.match(drift(project, ['--strict']), { exit: 0, result: { unread: [{ accepted: true }] } })

  project.write({ 'a/a.js': 'import(name)\n', 'a/plain.sh': '. ../b/lib.sh\n' })
  t.strictSame(rulesOf(drift(project, ['--strict'])), [
    'drift.unread-source',
    'drift.stale-baseline',
  ])
  drift(project, ['--baseline', file, '--write-baseline', file])
  t.strictSame(rulesOf(drift(project, ['--strict'])), ['drift.unread-source'])
})

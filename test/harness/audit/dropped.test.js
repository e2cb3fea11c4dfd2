/** Which new files are thrown away, and which only look as if they should be. */

import { check } from '../../support/checks.js'
import t from '../../support/tap.js'
import { openTask } from '../../support/tasks.js'
import { IMPLEMENT_A, inside, reported, restore, treeProject } from '../view/fixture.js'

const FIXTURE = 'src/a/fixtures/node_modules/old/index.js'
const VENV = 'src/a/fixtures/.venv/pyvenv.cfg'
const project = treeProject(t, { files: { [FIXTURE]: 'old\n', [VENV]: 'old\n' } })
const IMPLEMENT_B = ['--modules', 'module.b', '--type', 'implement']
const TAG = 'Signature: 8a477f597d28d172789f06886806bc55'
t.afterEach(() => restore(project))

const making = (files) =>
  Object.entries(files)
    .map(([path, text]) => `mkdir -p $(dirname ${path}); printf '${text}\\n' > ${path}`)
    .join('; ')
const touching = (paths) => making(Object.fromEntries(paths.map((path) => [path, 'x'])))

t.test('a new cache that marks itself is dropped, inside the grant and outside it', async (t) => {
  const script = making({
    '.pytest_cache/v/lastfailed': '{}',
    '.tool/.gitignore': '# Made by a tool.\\n*',
    '.tool/deep/data': 'x',
    'src/b/.tool/.gitignore': '*',
    'src/b/output/CACHEDIR.TAG': TAG,
    'src/b/lib.js': 'new',
  })
  const { status, report } = reported(project, script, { grant: IMPLEMENT_B })
  t.equal(status, 0)
  t.strictSame(report.dropped, ['.pytest_cache/', '.tool/', 'src/b/.tool/', 'src/b/output/'])
  t.equal(project.status(), ' M src/b/lib.js')
  t.notOk(project.has('.tool') || project.has('src/b/output'))
})

t.test('such a mark hides no change to a folder of the project', async (t) => {
  const script = making({
    'src/a/.gitignore': '*',
    'src/a/one.js': 'changed',
    'src/a/new.js': 'x',
    'specs/a/CACHEDIR.TAG': TAG,
    'false/CACHEDIR.TAG': 'no signature',
    'src/b/empty/.gitignore': '*\\n!.gitignore',
  })
  const { report } = reported(project, script, { grant: IMPLEMENT_B })
  t.strictSame(report.dropped, [])
  t.strictSame(report.changed, [
    'false/CACHEDIR.TAG',
    'specs/a/CACHEDIR.TAG',
    'src/a/.gitignore',
    'src/a/new.js',
    'src/a/one.js',
    'src/b/empty/.gitignore',
  ])
})

t.test("a new fixture is a change, and a tool's leavings beside it are not", async (t) => {
  const fixtures = [
    'src/a/fixture.log',
    'src/a/fixtures/.venv/lib/site.py',
    'src/a/fixtures/node_modules/new/index.js',
    'test/x/__mocks__/node_modules/pkg/index.js',
  ]
  const leavings = touching([
    ...[
      'npm-debug.log',
      'src/b/not-writable.log',
      'src/a/__pycache__/x.py',
      'src/a/x.pyc',
      'src/a/.venv/bin/python',
    ],
    ...['node_modules/pkg/index.js', 'test/x/__mocks__/node_modules/.cache/x'],
    ...['web/node_modules/.package-lock.json', 'web/node_modules/pkg/index.js'],
  ])
  const { report } = reported(project, `${touching(fixtures)}; ${leavings}`)
  t.strictSame([report.changed, report.applied], [fixtures, true])
  t.equal(
    inside(project, `echo more >> ${fixtures[3]}`).status,
    0,
    'and the next round may edit it',
  )
  const { statuses } = check(project, { 'check.new': `echo x > ${fixtures[3]}` })
  t.strictSame(statuses, { 'check.new': 'passed' }, 'in a check it is no read-only package')
  project.write({ '.concorde/checks': null })
  project.run(['sh', '-ec', leavings])
  t.strictSame(project.concorde(['audit', ...IMPLEMENT_A, '--base', 'HEAD']).json.changed, fixtures)
})

t.test(
  'a tracked node_modules or .venv is project files, under the grant and in checks',
  async (t) => {
    const task = openTask(project, 'fixture')
    const grant = ['--modules', 'module.a', '--type', 'understand']
    t.equal(inside(task, `wc -c < ${FIXTURE}`, { grant }).stdout, '0\n', 'known by name only')
    t.equal(
      inside(task, `echo new > ${FIXTURE}; rm -r src/a/fixtures/.venv; echo > src/a/fixtures/x`)
        .status,
      0,
    )
    const { statuses } = check(task, {
      'check.real': `test ! -L $(dirname ${FIXTURE}); grep new ${FIXTURE}; echo x > ${FIXTURE}`,
      'check.not-borrowed': `test ! -e ${VENV}`,
    })
    t.strictSame(statuses, { 'check.real': 'passed', 'check.not-borrowed': 'passed' })
  },
)

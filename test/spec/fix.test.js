import { projectWith } from '../support/project.js'
import t from '../support/tap.js'
import { openTask } from '../support/tasks.js'
import { restore } from './grants.js'

/** Git tells a renamed file by its content. */
const distinct = (...paths) =>
  Object.fromEntries(paths.map((path) => [path, `// ${path}\n`.repeat(5)]))

const project = projectWith(t, {
  modules: {
    root: { contains: ['a', 'b', 'flat'], binds: ['package.json'] },
    a: { binds: ['src/a/', 'test/a.test.js'] },
    b: { binds: ['src/b/', 'test/b.test.js'] },
    flat: { binds: ['lib/one.js', 'lib/two.js'] },
  },
  files: {
    'package.json': '{}',
    ...distinct('src/a/a.js', 'src/b/b.js', 'src/b/c.js', 'lib/one.js', 'lib/two.js'),
    ...distinct('test/a.test.js', 'test/b.test.js'),
  },
})
const start = project.git('rev-parse', 'HEAD')
t.afterEach(() => {
  project.git('reset', '--quiet', '--hard', start)
  restore(project)
})

const metadata = (key) => `specs/${key}/module.md.json`
const entriesOf = (key, at = project) =>
  at.readJson(metadata(key)).defines.flatMap(({ entries }) => entries)
const mendsOf = ({ json }) => json.result.mends.map((mend) => Object.values(mend).join(' '))
const move = (from, to, at = project) => at.run(['mv', from, to])

/** Mends, and holds that the Specs are then valid, and that a second run has nothing to do. */
function fix(t, ...flags) {
  const first = project.concorde(['fix', ...flags])
  t.equal(first.status, 0, first.stdout)
  project.git('add', '--all')
  t.strictSame(project.concorde(['spec-validation']).json.findings, [])
  t.equal(project.concorde(['fix', ...flags]).json.status, 'unchanged')
  return mendsOf(first)
}

// verifies: scenario.spec.fix
t.test('a renamed file or folder keeps its Module, committed or not', async (t) => {
  move('test/a.test.js', 'test/alpha.test.js')
  project.commit().commit()
  move('src/b', 'src/beta')
  t.strictSame(fix(t).sort(), [
    'renamed module.a test/a.test.js test/alpha.test.js',
    'renamed module.b src/b/ src/beta/',
  ])
})

t.test(
  "a deleted file loses its entry, and so does one that moved into another Module's folder",
  async (t) => {
    project.write({ 'lib/one.js': null })
    move('lib/two.js', 'src/a/two.js')
    t.strictSame(fix(t), ['deleted module.flat lib/one.js', 'deleted module.flat lib/two.js'])
    t.strictSame(project.readJson(metadata('flat')).defines, [])
  },
)

t.test('a file without a Module goes to the Module of the files around it', async (t) => {
  project.write(
    distinct(
      'src/a/.npmrc',
      'src/a/build/plan.js',
      'lib/three.js',
      'test/both.test.js',
      'tools/x/y.sh',
      'NEWS',
    ),
  )
  project.git('add', 'src/a/build')
  t.match(project.concorde(['spec-validation']).json.findings, [{ rule_id: 'CHK.binds.skipped' }])
  fix(t)
  t.strictSame(entriesOf('a'), ['src/a/', 'src/a/.npmrc', 'src/a/build/', 'test/a.test.js'])
  t.strictSame(entriesOf('flat'), ['lib/one.js', 'lib/three.js', 'lib/two.js'])
  t.strictSame(entriesOf('root'), ['NEWS', 'package.json', 'test/both.test.js', 'tools/'])
})

t.test('a typo and an unlisted document are reported, and not guessed at', async (t) => {
  project.editJson(metadata('a'), ({ defines }) => defines[0].entries.push('src/typo.js'))
  project.write({ 'specs/b/promises.md': '# Promises\n' }).commit()
  const { status, json } = project.concorde(['fix'])
  t.equal(status, 1)
  t.strictSame(
    json.findings.map(({ rule_id }) => rule_id),
    ['CHK.binds.exists', 'CHK.binds.unbound'],
  )
  t.equal(project.status(), '')
})

t.test('only --uses declares a new import, and not one that the baseline accepts', async (t) => {
  project.write({ 'src/a/a.js': "import '../b/b.js'\n" })
  project.concorde(['drift', '--write-baseline', '.concorde/drift.json'])
  project.write({ 'src/a/more.js': "import '../../lib/one.js'\n" })
  t.strictSame(fix(t), [])
  t.strictSame(fix(t, '--uses', '--baseline', '.concorde/drift.json'), [
    'uses module.a src/a/more.js module.flat',
    'registry module.a .concorde/specs.json',
  ])
  fix(t, '--uses')
  t.equal(project.concorde(['drift', '--strict']).status, 0)
  t.equal(project.read('specs/a/module.md').match(/^## Uses/gm).length, 1)
})

t.test('a file keeps its BOM and line ends, and --dry-run writes nothing', async (t) => {
  const windows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`
  project
    .write({ [metadata('flat')]: windows(project.read(metadata('flat'))), 'lib/one.js': null })
    .commit()
  const dry = project.concorde(['fix', '--dry-run', '--format', 'text'])
  t.equal(
    dry.stdout,
    'module.flat no longer lists lib/one.js, which is gone\nNothing was written, because of --dry-run.\n',
  )
  t.equal(project.status(), '')
  fix(t)
  t.match(project.read(metadata('flat')), /^\ufeff(?:[^\n]*\r\n)+$/)
})

t.test('--glossary adds one where there is none', async (t) => {
  t.equal(fix(t, '--glossary')[0], 'glossary module.root specs/glossary.json')
})

t.test('a renamed tree keeps its Module, and does not fall to the root', async (t) => {
  const withTrees = projectWith(t, {
    modules: {
      root: { contains: ['a'], trees: ['./'] },
      a: { trees: ['src/a/'], patterns: ['lib/old*.js'] },
    },
    files: distinct('src/a/a.js', 'src/a/b.js', 'lib/old.js', 'lib/other.js'),
  })
  move('src/a', 'src/alpha', withTrees)
  move('lib/old.js', 'lib/new.js', withTrees)
  t.equal(withTrees.concorde(['fix']).status, 0)
  t.has(withTrees.readJson(metadata('a')).defines[0], {
    trees: ['src/alpha/'],
    patterns: ['lib/new.js'],
  })
})

t.test(
  'a delivery holds the mends, and a validation or a refusal leaves none behind',
  async (t) => {
    const task = openTask(project, 'mend').write({ 'test/a.test.js': null, 'src/a/.npmrc': '' })
    const before = task.status()
    t.equal(task.concorde(['task-validation']).json.status, 'ok')
    t.equal(task.status(), before)

    const failing = { checks: [{ id: 'no', argv: ['false'], timeout_seconds: 9 }] }
    task.write({ '.concorde/checks/module.a.json': failing })
    t.equal(task.concorde(['delivery']).json.error.code, 'not_ready')
    t.equal(task.write({ '.concorde/checks': null }).status(), before)

    t.equal(task.concorde(['delivery']).json.status, 'ok')
    t.equal(task.status(), '')
    t.strictSame(entriesOf('a', task), ['src/a/', 'src/a/.npmrc'])
    t.equal(task.git('rev-list', '--count', `${start}..HEAD`), '1')
  },
)

t.test('a renamed open folder stays open, and a split folder keeps all its files', async (t) => {
  const withTrees = projectWith(t, {
    modules: {
      root: { contains: ['a'], trees: ['./'], open: { trees: ['docs/', 'tests/'] } },
      a: { trees: ['src/a/'] },
    },
    files: distinct('src/a/a.js', 'src/a/b.js', 'src/a/c.js', 'docs/guide.md'),
  })
  withTrees.run([
    'sh',
    '-c',
    'mv docs site; mkdir src/one; mv src/a/a.js src/one; mv src/a src/two',
  ])
  t.equal(withTrees.concorde(['fix']).status, 0)
  t.strictSame(withTrees.readJson(metadata('a')).defines[0].trees, ['src/one/', 'src/two/'])
  t.strictSame(withTrees.readJson(metadata('root')).defines[1].trees, ['site/', 'tests/'])
})

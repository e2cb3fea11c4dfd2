import { chmodSync, statSync } from 'node:fs'
import { Project } from '../support/project.js'
import t from '../support/tap.js'
import { emptyFiles, restore } from './grants.js'

const ROOT = 'specs/project/module.md'
const REGISTRY = '.concorde/specs.json'
const FILES = [
  'README.md',
  'specs/billing/old.rb',
  'src/.eslintrc',
  'src/main.js',
  'src/billing/.env.example',
  'src/billing/a.js',
  'src/billing/build/make.js',
  'src/billing/tax/rates.js',
  'src/ledger/b.js',
  'test/billing test.js',
]

const project = new Project(t).write(emptyFiles(FILES)).install('--parts', 'spec').commit()
const proposal = project.concorde(['init', '--propose', '--name', 'Shop']).stdout
project.concorde(['init', '--apply', '--proposal', '-'], { input: proposal })
const start = project.commit().git('rev-parse', 'HEAD')
t.afterEach(() => restore(project).git('reset', '--quiet', '--hard', start))

const add = (name, flags = [], options = {}) =>
  project.concorde(['module', 'add', `module.${name}`, '--title', name, ...flags], options)
const entriesOf = (name) => project.readJson(`specs/${name}/module.md.json`).defines[0].entries
const findings = () => project.commit().concorde(['spec-validation']).json.findings
const boundFiles = () =>
  project
    .concorde(['modules', '--files'])
    .json.result.modules.flatMap(({ files }) => files)
    .sort()

t.test('a folder moves to the new Module, and each file keeps exactly one', async (t) => {
  const before = boundFiles()
  const { status, json, stderr } = add('billing', ['--bind', 'src/billing', FILES.at(-1)])
  t.equal(status, 0, stderr)
  const { changes, ...result } = json.result
  t.strictSame(changes.owners, [{ from: 'module.project', to: 'module.billing', files: 5 }])
  t.strictSame(result, {
    id: 'module.billing',
    title: 'billing',
    entry: 'specs/billing/module.md',
    parent: 'module.project',
    entries: [
      'src/billing/',
      'src/billing/.env.example',
      'src/billing/build/make.js',
      FILES.at(-1),
    ],
    split: ['specs/billing/', 'src/', 'test/'],
    removed: [],
  })
  t.strictSame(entriesOf('billing'), json.result.entries)
  t.strictSame(entriesOf('project'), [
    'README.md',
    'specs/billing/old.rb',
    'src/ledger/',
    'src/main.js',
    'src/.eslintrc',
  ])
  t.strictSame(boundFiles(), before)
  project.run(['sh', '-c', stderr.replace('To commit this: ', '')])
  t.equal(project.status(), '', 'the printed commit takes all that was written')
  t.equal(project.concorde(['registry', '--check']).status, 0)
  t.strictSame(findings(), [])
})

t.test('Modules nest and use each other, and the project still validates', async (t) => {
  const before = boundFiles()
  add('ledger', ['--bind', 'src/ledger/b.js'])
  add('plan')
  const uses = ['--uses', 'module.ledger', 'module.plan,module.ledger']
  add('billing', ['--bind', 'src/billing/', ...uses])
  add('billing.tax', ['--parent', 'module.billing', '--bind', 'src/billing/tax'])
  const { modules } = project.readJson(REGISTRY)
  const targets = (relation) => relation.map(({ target }) => target.replace('module.', '')).join()
  t.strictSame(
    modules.map(({ id, contains, uses }) => [id, targets(contains), targets(uses)]),
    [
      ['module.project', 'ledger,plan,billing', ''],
      ['module.ledger', '', ''],
      ['module.plan', '', ''],
      ['module.billing', 'billing.tax', 'ledger,plan'],
      ['module.billing.tax', '', ''],
    ],
  )
  t.equal(project.read(ROOT).match(/^## Child Modules$/gm).length, 1)
  t.match(project.read('specs/billing/module.md'), '[ledger](../ledger/module.md)')
  t.strictSame(boundFiles(), before)
  t.strictSame(findings(), [])
})

t.test('paths are taken as a shell gives them', async (t) => {
  for (const [cwd, ...flags] of [
    ['.', '--bind', './src/ledger/', '--bind', 'src/main.js', 'src/ledger/b.js'],
    ['src/ledger', '--bind', '.', '../main.js'],
    ['test', `--bind=${project.path('src/ledger')}`, '../src//main.js', '../src/ledger'],
  ]) {
    t.strictSame(add('x', flags, { cwd }).json.result?.entries, ['src/ledger/', 'src/main.js'], cwd)
    restore(project)
  }
  const idLast = ['module', 'add', '--title', 'X', '--bind', 'src/ledger', 'module.x']
  t.has(project.concorde(idLast).json.result, { id: 'module.x', entries: ['src/ledger/'] })
})

t.test('a realization that is left without entries goes', async (t) => {
  const { json, stderr } = add('all', ['--bind', 'README.md', 'specs/billing', 'src', 'test'])
  t.strictSame(json.result.removed, ['realization.project.files'])
  t.match(stderr, /realization\.project\.files has no entries left/)
  t.strictSame(
    project.readJson(`${ROOT}.json`).defines.map(({ id }) => id),
    ['realization.project.installation'],
  )
  t.strictSame(findings(), [])
})

t.test('edited files keep the manner in which they were saved', async (t) => {
  const edited = [`${ROOT}.json`, REGISTRY]
  const reordered = ({ schema_version, ...rest }) => ({ $schema: 'x', ...rest, schema_version })
  const windows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`
  const flags = ['--bind', 'src/ledger']
  add('ledger', flags)
  const expected = edited.map((path) => reordered(project.readJson(path)))
  const reading = project.read(ROOT)

  for (const save of [
    (value) => windows(`${JSON.stringify(value, null, '\t')}\n`),
    (value) => JSON.stringify(value, null, 4),
    (value) => JSON.stringify(value),
  ]) {
    restore(project).write({ [ROOT]: windows(project.read(ROOT).trimEnd()) })
    for (const path of edited) project.write({ [path]: save(reordered(project.readJson(path))) })
    chmodSync(project.path(REGISTRY), 0o600)
    add('ledger', flags)
    t.strictSame(
      edited.map((path) => project.read(path)),
      expected.map(save),
    )
    t.equal(project.read(ROOT), windows(reading))
    t.equal(statSync(project.path(REGISTRY)).mode & 0o777, 0o600)
  }
})

t.test('a title stays text in Markdown', async (t) => {
  const title = ' <a id="x"></a> [R&D](y) *v2*\n{#z}'
  project.concorde(['module', 'add', 'module.x', '--title', title])
  const escaped = String.raw`\<a id="x"\>\</a\> \[R\&D\](y) \*v2\* \{\#z\}`
  t.equal(project.read('specs/x/module.md').split('\n')[0], `# ${escaped}`)
  t.match(project.read(ROOT), `[${escaped}](../x/module.md)`)
  t.equal(project.readJson(REGISTRY).modules[1].title, '<a id="x"></a> [R&D](y) *v2* {#z}')
  t.strictSame(findings(), [])
})

t.test('of several at once, each is added whole or refused', async (t) => {
  const names = ['a', 'b', 'c', 'd']
  const started = names.map((name) =>
    project.start(['module', 'add', `module.${name}`, '--title', name]),
  )
  const answers = (await Promise.all(started.map(({ ended }) => ended))).map(({ json }) => json)
  const added = answers.flatMap(({ result }) => result?.id ?? [])
  const [root, ...children] = project.readJson(REGISTRY).modules
  t.ok(added.length > 0)
  t.ok(answers.every(({ error }) => error === null || error.code === 'specs_busy'))
  t.strictSame(children.map(({ id }) => id).sort(), added)
  t.strictSame(root.contains.map(({ target }) => target).sort(), added)
  t.equal(project.concorde(['registry', '--check']).status, 0)
})

t.test('it declares no import unless asked, and says which command does', async (t) => {
  project.write({ 'src/ledger/b.js': "import '../main.js'\n" })
  const preview = (...flags) =>
    add('b', ['--dry-run', ...flags, '--bind', 'src/ledger']).json.result.changes
  t.strictSame(preview().uses.added, [])
  t.match(preview().notes.join(), /allows 1 import .* concorde fix --uses/)
  t.strictSame(preview('--follow-imports').uses.added, [{ from: 'module.b', to: 'module.project' }])
})

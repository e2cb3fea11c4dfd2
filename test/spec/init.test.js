import { Project } from '../support/project.js'
import t from '../support/tap.js'
import { emptyFiles, grantOf, levelsOf, restore } from './grants.js'

const ENTRY = 'specs/project/module.md'
const FILES = ['.concorde/config.json', '.concorde/specs.json', ENTRY, `${ENTRY}.json`]

const project = new Project(t).write({ 'src/a.js': '' }).install().commit()
t.afterEach(() => restore(project))

const propose = (where, name = 'Shop', ...flags) =>
  where.concorde(['init', '--propose', '--name', name, ...flags])
const apply = (where, proposal) =>
  where.concorde(['init', '--apply', '--proposal', '-'], { input: JSON.stringify(proposal) })
const entriesOf = (where) => where.readJson(`${ENTRY}.json`).defines.map(({ entries }) => entries)

// verifies: scenario.spec.first-spec
t.test('a proposal writes nothing, and applying it gives a project with a grant', async (t) => {
  const { status, json } = propose(project, 'Shop', '--python', 'env/python')
  t.strictSame([status, json.status, project.status()], [0, 'proposal', ''])

  t.match(apply(project, json), { status: 0, json: { artifacts: FILES }, stderr: /git commit/ })
  for (const { path, content } of json.result.files) t.equal(project.read(path), content)
  t.has(project.readJson(FILES[0]), { profile_version: 19, python: 'env/python' })
  t.equal(project.concorde(['registry', '--check']).status, 0)
  t.equal(levelsOf(grantOf(project, 'project', 'implement'))['src/'], 'rw')

  const refused = {
    status: 2,
    json: { status: 'conflict', error: { code: 'already_initialized' } },
  }
  t.match(propose(project), refused)
  t.match(apply(project, json), refused)
})

t.test('every file is bound, but no link, ignored file or Spec', async (t) => {
  const exact = ['-x [y].js', '.editorconfig', 'src/.env.example', 'src/dist/a.js']
  const inFolders = ['.github/ci.yml', 'build/make.sh', 'specs/old/a.rb', 'src/café.js']
  const unbound = ['secret.key', 'node_modules/a/b.js', 'generated/a.js']
  const files = emptyFiles([...exact, ...inFolders, ...unbound, 'deleted.js'])
  const varied = new Project(t).write({ ...files, '.gitignore': '*.key\n' }).install()
  varied.link('link', 'src').link('links/a', '../src/café.js').git('add', 'deleted.js', 'links')
  varied.write({ 'deleted.js': null })

  t.equal(apply(varied, propose(varied).json.result).status, 0, 'from the bare result')
  const folders = ['.github/', 'build/', 'specs/old/', 'src/']
  const installed = varied
    .readJson('.concorde/install.json')
    .files.filter((path) => !path.startsWith('.concorde/'))
  t.strictSame(entriesOf(varied), [[...exact, ...folders].sort(), installed])
})

t.test('any name becomes a title that Markdown shows as it is', async (t) => {
  apply(project, propose(project, ' -商店 "A"\n<b> [x] {#y} ').json)
  t.equal(project.readJson(`${ENTRY}.json`).module.title, '-商店 "A" <b> [x] {#y}')
  t.equal(project.read(ENTRY).split('\n')[0], '# -商店 "A" \\<b\\> \\[x\\] \\{\\#y\\}')
})

t.test('a proposal that is saved inside the project is not bound, and not stale', async (t) => {
  const proposing = '"$0" init --propose --name Shop'
  for (const script of [
    `${proposing} > p.json && "$0" init --apply --proposal p.json`,
    `saved=$(${proposing}) && printf %s "$saved" > p.json && "$0" init --apply --proposal - < p.json`,
  ]) {
    t.equal(project.run(['sh', '-c', script, project.launcher]).status, 0, script)
    t.strictSame(entriesOf(project)[0], ['src/'])
    restore(project)
  }
})

t.test('a proposal that cannot be applied is refused, and nothing is written', async (t) => {
  const { result } = propose(project).json
  const withFile = (index, fields) => ({
    ...result,
    files: result.files.with(index, { ...result.files[index], ...fields }),
  })
  for (const [proposal, files, status, code] of [
    [{ name: 'Shop' }, {}, 3, 'invalid_proposal'],
    [withFile(2, { path: '../outside.md' }), {}, 3, 'invalid_proposal'],
    [withFile(3, { content: '{}' }), {}, 3, 'invalid_proposal'],
    [project.concorde(['init']).json, {}, 3, 'invalid_proposal'],
    [result, { 'new.js': '' }, 2, 'stale_proposal'],
    [result, { [ENTRY]: 'Mine.' }, 2, 'already_initialized'],
    [result, { specs: 'A file.' }, 3, 'path_in_use'],
  ]) {
    const before = project.write(files).status()
    t.match(apply(project, proposal), { status, json: { error: { code, remediation: /\w/ } } })
    t.equal(project.status(), before)
    restore(project)
  }
})

t.test('an apply that was cut short can be repeated', async (t) => {
  const { result } = propose(project).json
  for (const { path, content } of result.files.slice(1)) project.write({ [path]: content })
  t.equal(apply(project, result).status, 0)
})

t.test('init says what it lacks', async (t) => {
  const codeOf = (...flags) => project.concorde(['init', ...flags]).json.error.code
  t.equal(propose(new Project(t)).json.error.code, 'not_installed')
  t.equal(codeOf('--propose'), 'invalid_command')
  t.equal(codeOf('--propose', '--name', 'Shop', '--apply'), 'invalid_command')
  t.equal(codeOf('--apply', '--proposal', 'gone.json'), 'unreadable_file')
  t.equal(propose(project.link('specs', '../home')).json.error.location.path, 'specs')
})

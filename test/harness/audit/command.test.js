import { chmodSync, utimesSync } from 'node:fs'
import { codesOf } from '../../support/concorde.js'
import t from '../../support/tap.js'
import { IMPLEMENT_A, restore, summaryOf, twoModules } from '../view/fixture.js'

const shared = twoModules(t, { files: { 'src/b/other.js': 'other\n', 'src/b/last.js': 'last\n' } })
const start = shared.git('rev-parse', 'HEAD')
shared.git('switch', '--quiet', '--create', 'work')

const fresh = () => restore(shared, start)
const audit = (options) => shared.concorde(['audit', ...IMPLEMENT_A, '--base', 'main'], options)

t.test('changes within the grant are clean, from any folder', async (t) => {
  fresh().write({ 'src/a/one.js': 'x', 'src/a/two.js': null, 'src/a/[id]/café.js': 'x' })
  utimesSync(shared.path('src/b/lib.js'), 1, 1)
  const { status, json } = audit({ cwd: 'src/b' })
  t.equal(status, 0)
  t.same(json, {
    verdict: 'clean',
    changed: ['src/a/[id]/café.js', 'src/a/one.js', 'src/a/two.js'],
    violations: [],
    allowed: [],
    base: start,
  })
})

t.test('committed, staged, unstaged and untracked changes all count', async (t) => {
  fresh().write({ 'src/b/lib.js': 'x' }).commit()
  shared.write({ 'src/b/other.js': 'x' }).git('add', '--all')
  shared.write({ 'specs/a/module.md': 'x', 'src/b/new.js': 'x', 'notes/plan.txt': null })
  const { status, stderr, json } = audit({ cwd: 'src/a' })
  t.equal(status, 1)
  t.same(summaryOf(json.violations), [
    'deleted notes/plan.txt none null',
    'modified specs/a/module.md ro module.a',
    'modified src/b/lib.js ro module.b',
    'added src/b/new.js none module.b',
    'modified src/b/other.js ro module.b',
  ])
  t.match(stderr, 'modified: src/b/lib.js is read-only under this grant (owner: module.b)')
})

t.test('a mode alone, and both ends of a move, are seen', async (t) => {
  fresh().git('mv', 'src/b/lib.js', 'src/a/lib.js')
  chmodSync(shared.path('src/b/last.js'), 0o755)
  const { json } = audit()
  t.same(json.changed, ['src/a/lib.js', 'src/b/last.js', 'src/b/lib.js'])
  t.same(summaryOf(json.violations), [
    'modified src/b/last.js ro module.b',
    'deleted src/b/lib.js ro module.b',
  ])
})

t.test('a link, a repository and a name that is not UTF-8 are violations in rw', async (t) => {
  fresh().link('src/a/committed', '../b').commit().link('src/a/untracked', '../b')
  shared.git('init', '--quiet', 'src/a/repository')
  shared.run(['sh', '-c', `touch src/a/$(printf 'caf\\351')`])
  t.match(
    audit().json.violations.map(({ detail }) => detail),
    [/not UTF-8/, /committed .* symbolic link/, /another repository/, /untracked .* symbolic link/],
  )
})

t.test('leavings and empty placeholders are no changes, unless they are committed', async (t) => {
  fresh().write({ '.bashrc': '', 'x.log': 'x', 'node_modules/x/y': 'x', '.gitconfig': 'x' })
  t.same(audit().json.changed, ['.gitconfig'])
  shared.commit()
  t.same(audit().json.changed, ['.bashrc', '.gitconfig', 'node_modules/x/y', 'x.log'])
})

t.test('what the base gained since the branch left it is not blamed', async (t) => {
  fresh().write({ 'src/b/lib.js': 'later' }).commit().git('branch', 'ahead')
  fresh().write({ 'src/a/one.js': 'x' }).commit()
  const { json } = shared.concorde(['audit', ...IMPLEMENT_A, '--base', 'ahead'])
  t.same(json, {
    verdict: 'clean',
    changed: ['src/a/one.js'],
    violations: [],
    allowed: [],
    base: start,
  })
})

// verifies: scenario.harness.own-grant
t.test('a change cannot widen its own grant', async (t) => {
  fresh().editJson('specs/a/module.md.json', ({ defines }) => defines[0].entries.push('notes/'))
  shared.write({ 'notes/plan.txt': 'mine' }).commit()
  t.same(summaryOf(audit().json.violations), [
    'modified notes/plan.txt none null',
    'modified specs/a/module.md.json ro module.a',
  ])
})

t.test('a grant on standard input judges as the computed one does', async (t) => {
  const input = fresh().concorde(['grant', ...IMPLEMENT_A]).stdout
  shared.write({ 'src/a/one.js': 'x', 'src/b/lib.js': 'x' })
  const { status, json } = shared.concorde(['audit', '--grant', '-', '--base', 'main'], { input })
  t.equal(status, 1)
  t.same(json, audit().json)
})

t.test('an audit that cannot run is a refusal, never a verdict', async (t) => {
  const orphan = fresh().git('commit-tree', '-m', 'Orphan', 'HEAD^{tree}')
  const refusals = [
    [[...IMPLEMENT_A, '--base', 'mian'], 1, 'unknown_revision'],
    [[...IMPLEMENT_A, '--base', orphan], 1, 'no_merge_base'],
    [['--modules', 'module.c', '--type', 'test', '--base', 'main'], 1, 'unknown_module'],
    [['--base', 'main'], 2, 'invalid_command'],
    [[...IMPLEMENT_A, '--base', 'main', '--root', shared.home], 2, 'not_a_repository'],
  ]
  for (const [args, expected, code] of refusals) {
    const { status, json } = shared.concorde(['audit', ...args])
    t.same([status, codesOf(json.error)], [expected, [code]])
  }
})

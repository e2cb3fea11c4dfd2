import { ENTRY, gatedProject, PROMISES, redeclare } from '../../support/gated.js'
import t from '../../support/tap.js'

const project = gatedProject(t)
const REGISTRY = '.concorde/specs.json'
const ON_PAYMENTS = ['--modules', 'module.payments', '--type', 'implement,specify']
const audit = (...flags) => project.concorde(['audit', ...ON_PAYMENTS, ...flags])
const violated = (...flags) => audit(...flags).json.violations.map(({ path }) => path)

t.test('several types add up, and a change cannot widen its own boundary', async (t) => {
  project.write({ 'src/payments/new.js': '', [PROMISES]: '# None\n', 'src/ledger/book.js': 'x' })
  redeclare(project, ({ defines }) => defines[0].entries.push('src/ledger/'))
  t.has(audit('--base', 'main').json.violations, {
    length: 1,
    0: { path: 'src/ledger/book.js', owner: 'module.ledger' },
  })
})

t.test('the worktree, the index and a commit are each judged alone', async (t) => {
  project.write({ 'committed.txt': '' }).commit()
  project.write({ 'staged.txt': '' }).git('add', '.')
  project.write({ 'new.txt': '' })
  t.same(violated('--base', 'main'), ['committed.txt', 'new.txt', 'staged.txt'])
  t.same(violated('--base', 'main', '--head', 'work'), ['committed.txt'])
  t.same(violated('--staged'), ['staged.txt'])
  t.same([audit().status, audit('--staged', '--head', 'work').status], [2, 2])
})

t.test('the registry may mirror permitted edits, and do nothing else', async (t) => {
  redeclare(project, ({ module }) => Object.assign(module, { title: 'Paying' })).commit()
  t.has(audit('--base', 'main', '--head', 'HEAD').json, {
    verdict: 'clean',
    changed: [REGISTRY, ENTRY],
  })
  for (const tamper of [
    ({ modules }) => Object.assign(modules[1], { title: 'Other' }),
    ({ modules }) => Object.assign(modules[3], { title: 'Other' }),
    ({ modules }) => modules.splice(1, 1),
    ({ modules }) => modules.unshift({ ...modules[1], entry: 'src/payments/module.md' }),
  ]) {
    t.same(project.editJson(REGISTRY, tamper) && violated('--base', 'main'), [REGISTRY])
    project.git('checkout', '.')
  }
})

t.test('--allow approves just the paths that it names, a new Module among them', async (t) => {
  project.concorde([
    'module',
    'add',
    'module.refunds',
    '--title',
    'Refunds',
    '--parent',
    'module.payments',
  ])
  project.write({ NOTICE: '', 'NOTICE.md': '' })
  t.ok(violated('--base', 'main').includes(REGISTRY))
  const { json } = audit('--base', 'main', '--allow', 'specs/refunds', '--allow', './NOTICE')
  t.same(
    json.violations.map(({ path }) => path),
    ['NOTICE.md'],
  )
  t.same(json.allowed, ['NOTICE', 'specs/refunds/module.md', 'specs/refunds/module.md.json'])
})

t.test('a violation reads as text, as an annotation and as SARIF', async (t) => {
  project.write({ 'src/ledger/a,b.js': '' })
  const as = (format) => audit('--base', 'main', '--format', format)
  t.match(as('text'), {
    status: 1,
    stdout: /a,b.js.*owner: module.ledger.*approve module.ledger too/s,
  })
  t.match(as('github').stdout, /^::error file=src\/ledger\/a%2Cb.js,/)
  t.has(as('sarif').json.runs[0].results, [{ ruleId: 'CONCORDE-AUDIT-001', level: 'error' }])
})

t.test('a shallow clone is given the command that makes the audit work', async (t) => {
  project.write({ 'src/payments/new.js': '' }).commit()
  project.git('clone', '--depth', '1', '--branch', 'work', `file://${project.root}`, '../clone')
  const clone = project.at(project.path('../clone'))
  const args = ['audit', ...ON_PAYMENTS, '--base', 'origin/main']
  const [command] = /git fetch .*/.exec(clone.concorde(args).json.error.recommendation)
  t.equal(clone.run(['sh', '-c', command]).status, 0)
  t.has(clone.concorde(args).json, { verdict: 'clean', changed: ['src/payments/new.js'] })
})

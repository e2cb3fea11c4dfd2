import { chmodSync, readFileSync, statSync } from 'node:fs'
import { reportIssue } from '../../support/issues.js'
import t from '../../support/tap.js'
import { restore } from '../grants.js'
import { listFindings, readOwners, reshape, shopWith } from './shop.js'

const LATIN_1 = 'test/ledger/old.test.js'
const latin1 = (id) =>
  Buffer.from(`// caf\xe9\r\n// verifies: ${id}\r\ntest('old', () => {})\r\n`, 'latin1')
const TESTS = {
  'test/ledger/test_books.py': `# scenario.ledger.two-sales is only mentioned here
@verifies(
    "scenario.ledger.two-sales",
    "scenario.payments.approved",
)
def test_both():
    assert module.ledger == "scenario.ledger.two-sales"

@verifies("scenario.ledger.unbalanced")
def test_one():
    pass
`,
  'test/ledger/books_test.go': `package ledger

// verifies: scenario.payments.approved, scenario.ledger.two-sales.
func TestBooks(t *testing.T) {}
`,
  'test/ledger/BooksTest.java': `class BooksTest {
  /**
   * verifies: scenario.ledger.unbalanced
   */
  @Test void refuses() {}
}
`,
}
const project = shopWith(t, {
  ...TESTS,
  [LATIN_1]: latin1('scenario.ledger.two-sales'),
  'src/ledger/tax/rates.js': "import '../ledger.js'\n",
  'src/ledger/pdf/print.js': "import '../tax/rates.js'\n",
  'README.md':
    'The [ledger][1] is [balanced](specs/ledger/promises.md#req.ledger.balanced).\n\n[1]: ./specs/ledger/\n',
})
const start = project.git('rev-parse', 'HEAD')
t.afterEach(() => restore(project).git('reset', '--quiet', '--hard', start))

const blockOf = (name) => project.readJson(`specs/${name}/module.md.json`).module
const usesOf = (name) => blockOf(name).uses.map(({ target }) => target)
const append = (path, text) => project.write({ [path]: `${project.read(path)}\n${text}\n` })

async function succeeds(t, command, input) {
  const { error, result } = await reshape(project, command, input)
  t.strictSame(error, null)
  t.strictSame(await listFindings(project), [], 'and leaves no finding')
  return result
}

async function editBlock(name, edit) {
  project.editJson(`specs/${name}/module.md.json`, ({ module }) => edit(module))
  await project.invoke('registry', { write: true })
}

// verifies: scenario.spec.rename
t.test('rename updates every reference, and nothing that only looks like one', async (t) => {
  await succeeds(t, 'add', {
    'follow-imports': true,
    id: 'module.ledger.tax',
    title: 'Tax',
    parent: 'module.ledger',
    bind: [project.path('src/ledger/tax')],
  })
  const lookalikes =
    'The ledger of `module.ledger.tax` and module.ledgers.\n\n```js\nmodule.ledger = 1\n```'
  append('specs/shop/module.md', `${lookalikes}\n\nSee req.ledger.balanced and \`module.ledger\`.`)
  project
    .write({
      '.concorde/check-times.json': { seconds: { 'check.ledger.tests': 3 } },
    })
    .commit()

  const { notes } = await succeeds(t, 'rename', {
    old: 'module.ledger',
    new: 'module.books',
    title: 'Accounts',
  })
  const shop = project.read('specs/shop/module.md')
  t.match(shop, `${lookalikes}\n\nSee req.books.balanced and \`module.books\`.`)
  t.match(shop, '<a id="contains-books"></a>[Accounts](../books/module.md)')
  t.match(shop, '  ledger: Accounts\n')
  t.match(project.read('specs/books/module.md'), '# Accounts\n\n## Purpose\n\nLedger keeps')
  t.equal(project.has('specs/ledger'), false)
  t.equal(
    project.read('README.md'),
    'The [ledger][1] is [balanced](specs/books/promises.md#req.books.balanced).\n\n[1]: ./specs/books/\n',
  )
  t.equal(
    project.read('test/ledger/test_books.py'),
    TESTS['test/ledger/test_books.py'].replace(/(?<=(?:^ {4}|\()"scenario\.)ledger/gm, 'books'),
  )
  t.strictSame(readFileSync(project.path(LATIN_1)), latin1('scenario.books.two-sales'))
  t.equal(project.readJson('.concorde/checks/module.books.json').checks[0].id, 'check.books.tests')
  t.strictSame(project.readJson('.concorde/check-times.json').seconds, { 'check.books.tests': 3 })
  t.match(notes.join(), /still occurs in .*test\/ledger\/test_books\.py/)
  t.match(
    (await project.invoke('modules', { modules: ['module.ledger'] })).error.remediation,
    'module.books',
  )
})

t.test('a rename there and back keeps each file as it was saved', async (t) => {
  const paths = project.git('ls-files', 'specs', '.concorde/checks', 'test/payments').split('\n')
  for (const path of paths) {
    const text = project
      .read(path)
      .replace(/^(?: {2})+(?=["{}\]])/gm, (indent) => '\t'.repeat(indent.length / 2))
    project.write({ [path]: `\ufeff${text.replaceAll('\n', '\r\n')}` })
  }
  chmodSync(project.path('specs/shop/module.md'), 0o600)
  project.commit()
  await succeeds(t, 'rename', { old: 'module.payments', new: 'module.cards' })
  await succeeds(t, 'rename', { old: 'module.cards', new: 'module.payments' })
  t.equal(project.status(), ' M .concorde/specs.json\n M specs/payments/module.md.json')
  t.equal(
    project
      .read('specs/payments/module.md.json')
      .replace(',\r\n\t\t"formerly": [\r\n\t\t\t"module.cards"\r\n\t\t]', '')
      .trimEnd(),
    project.git('show', 'HEAD:specs/payments/module.md.json'),
  )
  t.equal(statSync(project.path('specs/shop/module.md')).mode & 0o777, 0o600)
})

// verifies: scenario.spec.bind
t.test('bind moves files, and the uses follow the imports', async (t) => {
  const { uses } = await succeeds(t, 'bind', {
    id: 'module.checkout',
    paths: [project.path('src/ledger/pdf')],
  })
  t.strictSame(uses, { added: [{ from: 'module.checkout', to: 'module.ledger' }], removed: [] })
  t.has(await readOwners(project), {
    'src/ledger/pdf/print.js': 'module.checkout',
    'src/ledger/ledger.js': 'module.ledger',
  })

  await succeeds(t, 'bind', { id: 'module.ledger', paths: [project.path('src/ledger/pdf')] })
  t.strictSame(usesOf('checkout'), ['module.payments'])
  t.equal(project.git('diff', '--name-only', 'specs/checkout'), '')
  t.equal(
    (
      await reshape(project, 'bind', {
        id: 'module.ledger',
        paths: [project.path('src/ledger/pdf')],
      })
    ).status,
    'unchanged',
  )
})

t.test('a realization that moves whole takes its paragraph and its relations along', async (t) => {
  await succeeds(t, 'bind', { id: 'module.checkout', paths: [project.path('src/payments')] })
  t.match(
    project.read('specs/checkout/module.md'),
    '<a id="realization.checkout.charging"></a>The charging code is',
  )
  t.notMatch(project.read('specs/payments/module.md'), 'The charging code is')
  t.has(project.readJson('specs/checkout/module.md.json').relations, [
    { source: 'realization.checkout.charging' },
  ])
})

t.test('a move keeps to bans and limits, and exposes what is already imported', async (t) => {
  const toCheckout = { id: 'module.checkout', paths: [project.path('src/ledger/pdf')] }
  await editBlock('checkout', (block) => {
    block.forbids = [{ kind: 'module', target: 'module.ledger', reason: 'Only through Payments.' }]
  })
  const status = project.status()
  const { error } = await reshape(project, 'bind', toCheckout)
  t.match(error, { code: 'import_forbidden', causes: [{ message: /Only through Payments/ }] })
  t.equal(project.status(), status)

  await succeeds(t, 'rename', { old: 'module.ledger', new: 'module.books' })
  t.equal(blockOf('checkout').forbids[0].target, 'module.books')
  restore(project)
  await editBlock('ledger', (block) => {
    block.exposes = ['src/ledger/ledger.js', 'src/ledger/pdf/']
  })
  await succeeds(t, 'bind', toCheckout)
  t.strictSame(blockOf('ledger').exposes, ['src/ledger/ledger.js', 'src/ledger/tax/rates.js'])
})

t.test('merge keeps every promise, check and sentence, and redraws the diagram', async (t) => {
  append(
    'specs/ledger/promises.md',
    '## More\n\n### req.ledger.retry — Never retried\n\nLedger SHALL NOT retry.',
  )
  project.write({
    '.concorde/drift.json': {
      schema_version: 1,
      imports: [],
      uses: [{ from: 'module.checkout', to: 'module.ledger' }],
    },
  })
  const { ids } = (
    await reshape(project, 'merge', { id: 'module.ledger', into: 'module.payments' })
  ).result
  t.strictSame(project.readJson('.concorde/drift.json').uses, [
    { from: 'module.checkout', to: 'module.payments' },
  ])
  project.write({ '.concorde/drift.json': null })
  t.strictSame(await listFindings(project), [])
  t.equal(ids.find(({ from }) => from === 'req.ledger.retry').to, 'req.payments.ledger.retry')
  t.has(blockOf('payments'), { uses: [], participates: [], formerly: ['module.ledger'] })
  t.match(
    project.read('specs/payments/ledger.md'),
    '[posting format](ledger-promises.md#contract.payments.posting)',
  )
  t.match(
    project.read('specs/shop/module.md'),
    'shop: Shop {\n  checkout: Checkout\n  payments: Payments\n  checkout -> payments\n}',
  )
  t.equal(project.readJson('.concorde/checks/module.payments.json').checks.length, 2)
})

t.test('split makes a Module of each subfolder, and can move a promise', async (t) => {
  const { added_modules } = await succeeds(t, 'split', { id: 'module.ledger' })
  t.strictSame(added_modules, ['module.pdf', 'module.tax'])
  t.strictSame([usesOf('pdf'), usesOf('tax')], [['module.tax'], ['module.ledger']])
  await succeeds(t, 'merge', { id: 'module.pdf', into: 'module.ledger' })
  await succeeds(t, 'merge', { id: 'module.tax', into: 'module.ledger' })
  t.equal(
    project.git('status', '--short', 'specs'),
    ' M specs/ledger/module.md\n M specs/ledger/module.md.json',
    'a stub leaves no document',
  )

  restore(project)
  const into = [['module.core', project.path('src/ledger/ledger.js')]]
  await succeeds(t, 'split', {
    id: 'module.ledger',
    into,
    promise: [['req.ledger.balanced', 'module.core']],
  })
  t.match(project.read('specs/core/promises.md'), '### req.ledger.balanced — Only balanced')
  t.match(project.read('specs/payments/module.md'), '(../core/promises.md#req.ledger.balanced)')
  t.has(blockOf('payments').uses, [{ target: 'module.core', relies_on: ['req.ledger.balanced'] }])
})

// verifies: scenario.spec.remove
t.test('remove keeps the code, the terms and a copy of what Git lacks', async (t) => {
  append('specs/ledger/module.md', 'A thought that nobody has committed.')
  const unsaved = project.read('specs/ledger/module.md')
  const { kept, notes } = await succeeds(t, 'remove', { id: 'module.ledger' })
  t.equal(project.read(`${kept}/specs/ledger/module.md`), unsaved)
  t.match(notes.join(), kept)
  t.equal((await readOwners(project))['src/ledger/ledger.js'], 'module.shop')
  t.match(
    project.read('specs/shop/module.md'),
    '<a id="concept.posting"></a>A [posting](../glossary.json#concept.posting) has lines',
  )
  t.match(
    project.read('specs/payments/module.md'),
    'in the posting format. Ledger\nrefuses an unbalanced one.',
  )
  t.equal(project.readJson('.concorde/checks/module.shop.json').checks[0].id, 'check.shop.tests')
  t.match(
    project.read('test/ledger/test_books.py'),
    /\(\n {4}"scenario.payments.approved",\n\)[^@]*\n\ndef test_one/,
  )
  t.match(project.read('test/ledger/books_test.go'), '// verifies: scenario.payments.approved.\n')
  t.match(project.read('test/ledger/BooksTest.java'), '  /**\n   */\n')
})

t.test('--dry-run and a refusal write nothing', async (t) => {
  const paths = [project.path('src/payments')]
  for (const [command, input, code] of [
    ['rename', { old: 'module.ledger', new: 'module.books', 'dry-run': true }],
    ['remove', { id: 'module.ledger', 'dry-run': true }],
    ['rename', { old: 'module.ledger', new: 'module.payments' }, 'id_taken'],
    ['rename', { old: 'module.ledger', new: '../x' }, 'invalid_id'],
    ['rename', { old: 'module.ledger', new: 'module.ledger', title: 'shop' }, 'title_taken'],
    ['merge', { id: 'module.ledger', into: 'module.ledger' }, 'invalid_command'],
    ['remove', { id: 'module.shop' }, 'parent_needed'],
    ['split', { id: 'module.payments' }, 'unsound_division'],
    ['split', { id: 'module.ledger', paths }, 'path_owned'],
    ['bind', { id: 'module.ledgr', paths }, 'unknown_module'],
    ['bind', { id: 'module.ledger', paths: [project.path('specs')] }, 'binds_spec'],
  ]) {
    const { error, result } = await reshape(project, command, input)
    t.strictSame([error?.code, result?.written], [code, code ? undefined : false], command)
  }
  t.equal(project.status(), '')
})

// verifies: scenario.spec.killed-edit
t.test('the next command takes back a rename that was killed half way', async (t) => {
  project.write({
    '../kill.cjs': `const fs = require('node:fs')
const { renameSync } = fs
let renames = 0
fs.renameSync = (from, to) => {
  if (/\\/specs\\/|\\/test\\//.test(to) && ++renames === 6) process.kill(process.pid, 'SIGKILL')
  renameSync(from, to)
}`,
  })
  const env = { NODE_OPTIONS: `--require ${project.path('../kill.cjs')}` }
  t.equal(
    project.concorde(['module', 'rename', 'module.ledger', 'module.books'], { env }).status,
    null,
  )
  t.not(project.status(), '')
  t.match(project.concorde(['modules']), { status: 0, stderr: /killed.*taken back/ })
  t.equal(project.status(), '')
})

t.test('an open Issue, the focus and an open task follow their Module', async (t) => {
  reportIssue(project, 'rounding', {
    owner_target_id: 'module.ledger',
    evidence: [{ path: 'README.md', description: 'Here.' }],
  })
  project.concorde(['task', 'open', 'books', '--goal', 'Round', '--modules', 'module.ledger'])
  await project.invoke('focus', { names: ['module.ledger'] })
  const { notes } = (
    await reshape(project, 'rename', { old: 'module.ledger', new: 'module.books' })
  ).result
  t.match(notes.join(), 'The task books works on module.ledger')
  project.commit()
  t.strictSame((await project.invoke('focus', {})).result.modules, ['module.books'])
  const { issues } = await project.invoke('issues list', { module: 'module.books' })
  t.has(issues, [{ owner_target_id: 'module.books' }])
  t.strictSame((await project.invoke('issues check', {})).notes, [])

  t.equal(project.concorde(['task', 'amend', 'books', '--catch-up']).status, 0)
  const task = project.at(project.path('.claude/worktrees/books'))
  task.write({ 'src/ledger/tax/rates.js': '' })
  task.write({
    'test/ledger/new.test.js': "// verifies: scenario.ledger.two-sales\ntest('new', () => {})\n",
  })
  t.has((await task.invoke('fix', {})).result.mends, [
    { kind: 'verifies', to: 'scenario.books.two-sales' },
  ])
  const { modules, output } = task.concorde(['task-validation']).json
  t.strictSame(
    [modules, output.blocking.filter(({ kind }) => kind !== 'check')],
    [['module.books'], []],
  )
})

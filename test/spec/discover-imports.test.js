import t from '../support/tap.js'
import { adopt, outline, realizationsOf, repositoryOf } from './discovery.js'
import { emptyFiles, grantOf, levelsOf } from './grants.js'

const importing = (...targets) => targets.map((target) => `import '${target}.js'\n`).join('')

/** Each file of a group imports all that come before it, and `util`. */
const group = (...names) =>
  Object.fromEntries(
    names.map((name, index) => [
      `src/${name}.js`,
      importing('./util', ...names.slice(0, index).map((other) => `./${other}`)),
    ]),
  )

const FLAT = {
  ...group('cart', 'cart-item', 'cart-total', 'coupon'),
  ...group('ledger', 'posting', 'account', 'balance'),
  ...group('mail', 'smtp', 'template', 'outbox'),
  'src/util.js': '',
  'src/index.js': importing('./cart', './ledger', './mail'),
}

t.test('a big flat folder is split where its imports show groups', async (t) => {
  const project = repositoryOf(t, {
    ...FLAT,
    'src/receipt.js': importing('./cart-total'),
    'src/outbox.js': FLAT['src/outbox.js'] + importing('./ledger'),
    'src/smtp.test.js': importing('./smtp'),
    'test/posting.test.js': '',
    'test/sending.test.js': importing('../src/smtp', '../src/outbox'),
    'test/whole.test.js': importing('../src/cart', '../src/mail'),
  })
  const proposal = adopt(t, project)
  t.strictSame(outline(proposal), [
    'src src/ test/',
    'cart src/ in src uses src',
    'ledger src/ test/posting.test.js in src uses src',
    'outbox src/ test/sending.test.js in src uses ledger src',
  ])
  t.strictSame(realizationsOf(proposal, 'module.cart'), {
    files: ['src/cart*.js', 'src/coupon*.js', 'src/receipt*.js'],
  })
  const paths = ['src/cart-tax.js', 'src/smtp.test.js', 'src/new.js']
  const { result } = project.concorde(['impact', ...paths]).json
  t.strictSame(
    result.paths.map(({ owners }) => owners.join()),
    ['module.cart', 'module.src', 'module.outbox'],
  )
})

t.test('a flat folder in which everything imports everything stays whole', async (t) => {
  const names = Array.from({ length: 14 }, (_, index) => `part${index}`)
  const project = repositoryOf(t, { ...group(...names), 'src/util.js': '' })
  t.strictSame(outline(adopt(t, project)), ['src src/'])
})

t.test('tests and documentation are open to every task, and source is not', async (t) => {
  const project = repositoryOf(t, {
    'package.json': { name: 'shop', workspaces: ['packages/*'] },
    ...Object.fromEntries(
      ['a', 'b', 'docs'].map((name) => [`packages/${name}/package.json`, { name }]),
    ),
    ...emptyFiles([
      'packages/a/a.js',
      'packages/b/b.js',
      'packages/b/b.test.js',
      'packages/b/CHANGELOG.md',
    ]),
    ...emptyFiles(['packages/b/test/data.json', 'packages/docs/guide.md', 'tests/helper.js']),
    ...emptyFiles(['README.md', 'ChangeLog', 'LICENSE.md', 'AGENTS.md', 'history.js']),
    ...emptyFiles(['website/intro.md', 'website/build.js', '.changeset/config.json']),
  })
  adopt(t, project)
  const levels = Object.entries(levelsOf(grantOf(project, 'a', 'implement')))
  t.strictSame(
    levels.flatMap(([path, level]) => (level === 'rw' ? path : [])),
    [
      ...[
        '.changeset/config.json',
        'ChangeLog',
        'README.md',
        'packages/a/',
        'packages/b/CHANGELOG.md',
      ],
      ...['packages/b/b.test.js', 'packages/b/test/data.json', 'packages/docs/guide.md'],
      ...['packages/docs/package.json', 'tests/helper.js', 'website/intro.md'],
    ],
  )
})

t.test('--apply --discover writes valid Specs with a glossary in one step', async (t) => {
  const project = repositoryOf(t, FLAT).commit()
  const { status, json } = project.concorde(['init', '--apply', '--discover'])
  t.equal(status, 0)
  t.ok(json.artifacts.includes('specs/glossary.json'))
  t.strictSame(project.commit().concorde(['spec-validation']).json.findings, [])
  t.equal(
    project.concorde(['init', '--apply', '--discover']).json.error.code,
    'already_initialized',
  )
})

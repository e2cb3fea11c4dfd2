import { ENTRY, gatedProject, PROMISES, redeclare, requirement } from '../../support/gated.js'
import t from '../../support/tap.js'

const project = gatedProject(t)
const diff = (...flags) => project.concorde(['grant-diff', '--base', 'main', ...flags])
const summary = (...flags) =>
  diff(...flags).json.result.grants.map(
    ({ module, direction, access, path }) => `${module} ${direction} ${access} ${path}`,
  )

t.test('new code, a narrower spelling and rewrapped words widen nothing', async (t) => {
  project.write({
    'src/payments/new.js': '',
    [PROMISES]: `# Promises\r\n${requirement('refund', 'do\nit')}${requirement('limit')}`,
  })
  t.has(diff('--fail-on', 'widen,narrow,promises'), {
    status: 0,
    json: { findings: { length: 0 } },
  })
  redeclare(project, ({ defines }) =>
    Object.assign(defines[0], { entries: ['src/payments/pay.js'] }),
  )
  t.same(summary(), [
    'module.payments narrow write,see src/payments/',
    'null narrow read,see src/payments/',
  ])
  t.same([diff('--fail-on', 'widen').status, diff('--fail-on', 'narrow').status], [0, 1])
})

t.test('more reach is reported with the line that declares it', async (t) => {
  project.write({ 'a|@b <i>.txt': '' })
  redeclare(project, ({ defines, module }) => {
    defines[0].entries.push('src/ledger/book.js', 'a|@b <i>.txt')
    module.uses.push({ target: 'module.ledger', meaning: '#realization.payments.code' })
  }).commit()
  project.git('checkout', 'main', '--', '.')
  t.same(summary(), [])
  t.same(summary('--head', 'HEAD'), [
    'module.payments widen write,see a|@b <i>.txt',
    'module.payments widen read specs/ledger/module.md',
    'module.payments widen write,see src/ledger/book.js',
    'null widen read,see a|@b <i>.txt',
  ])
  project.git('checkout', 'HEAD', '--', '.')
  const { status, json } = diff('--fail-on', 'widen')
  const [{ path, line, relation }] = json.result.grants[1].declarations
  t.same([status, path, relation], [1, ENTRY, 'uses'])
  t.match(project.read(path).split('\n')[line - 1], 'module.ledger')
  t.match(
    diff('--format', 'markdown').stdout,
    '| module.payments | write and see | a\\|@&#8203;b \\<i\\>.txt |',
  )
  t.match(diff('--format', 'text').stdout, /^Wider\n {2}module.payments may now write/)
  t.match(diff('--format', 'github', '--fail-on', 'widen').stdout, `::error file=${ENTRY},line=`)
})

t.test('promises that come, change and go are named with those who rely on them', async (t) => {
  project.write({
    [PROMISES]: `# Promises\n${requirement('limit', 'do less')}${requirement('new')}`,
  })
  const { status, json } = diff('--fail-on', 'promises')
  t.equal(status, 1)
  t.same(
    json.result.promises.map(({ id, change, relied_on_by }) => `${id} ${change} ${relied_on_by}`),
    [
      'req.payments.limit changed module.checkout,module.shop',
      'req.payments.new added module.shop',
      'req.payments.refund removed module.shop',
    ],
  )
})

t.test(
  'the graph is whole or around one Module, and a title stays text in each language',
  async (t) => {
    const graph = (...args) => project.concorde(['graph', ...args])
    t.equal(graph().json.result.edges.length, 4)
    t.same(graph('module.ledger').json.result.edges, [
      { from: 'module.shop', to: 'module.ledger', relation: 'contains' },
    ])
    t.equal(graph('module.ledger', '--depth', '2').json.result.modules.length, 4)
    t.match(graph('ledger').stderr, 'Did you mean module.ledger?')
    redeclare(project, ({ module }) => Object.assign(module, { title: 'Pay "$x" <b>\\' }))
    for (const [format, title, edge] of [
      ['dot', '[label="Pay \\"$x\\" <b>\\\\"]', 'module__checkout_ -> module__payments_\n'],
      ['d2', ': "Pay \\"\\$x\\" <b>\\\\"', 'module__checkout_ -> module__payments_\n'],
      [
        'mermaid',
        '["Pay #34;#36;x#34; #60;b#62;#92;"]',
        'module__shop_ -.->|contains| module__ledger_',
      ],
      ['text', 'Pay "$x"', '  uses module.payments'],
    ]) {
      const { stdout } = graph('--format', format)
      t.same([stdout.includes(title), stdout.includes(edge)], [true, true], format)
    }
  },
)

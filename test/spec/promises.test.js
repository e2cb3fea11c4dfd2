import markdownIt from 'markdown-it'
import { projectWith } from '../support/project.js'
import t from '../support/tap.js'
import { restore } from './grants.js'

const JS_TEST = 'src/billing/a.test.js'
const PY_TEST = 'src/ledger/test_b.py'
const LEDGER = 'specs/ledger/promises.md'
const saved = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`
const OLD = '### scenario.ledger.old — Old\n\n- WHEN it starts\n- THEN it is empty\n'

const project = projectWith(t, {
  parts: ['spec'],
  modules: {
    shop: { contains: ['billing', 'ledger'], binds: ['.gitignore'] },
    billing: { binds: ['src/billing/'] },
    ledger: {
      binds: ['src/ledger/'],
      documents: { promises: saved(`# Promises\n\n## Scenarios\n\n${OLD}\n## Notes\n\nNone.`) },
    },
  },
  files: {
    'src/billing/a.js': '',
    [JS_TEST]: saved("test('same', () => {})\ntest('same', () => {\n  run()\n})\n"),
    [PY_TEST]: 'class TestB:\n    @slow\n    def test_b(self):\n        pass\n',
  },
})
t.afterEach(() => restore(project))

const steps = (when, then) =>
  Object.fromEntries([
    ['when', when],
    ['then', then],
  ])
const add = (module, title, flags) => project.invoke('promise add', { module, title, ...flags })
const show = async (subject) => (await project.invoke('promise show', { subject })).result
const errors = async () =>
  (await project.invoke('spec-validation', {})).findings.filter((it) => it.severity === 'error')

// verifies: scenario.spec.promise-add
t.test('a first promise gets its document and its test, and can be found', async (t) => {
  const id = 'scenario.billing.the-next-invoice'
  const flags = ['--given', 'number 41', '--when', 'When one is issued', '--then', 'it has 42']
  const args = ['promise', 'add', 'a.js', '--title', 'The next invoice', ...flags]
  args.push('--then', 'but 41 stays', '--test', 'a.test.js:3')
  const run = (...more) => project.concorde([...args, ...more], { cwd: 'src/billing' })
  t.match(run('--dry-run', '--format', 'text').stdout, /^Would add scenario.*Nothing was written/s)
  t.equal(project.status(), '')
  t.match(run().json.result, { id, line: 5, verifies: `// verifies: ${id}`, written: true })
  const text = '- GIVEN number 41\n- WHEN one is issued\n- THEN it has 42\n- BUT 41 stays'
  t.equal(
    project.read('specs/billing/promises.md'),
    `# Promises of Module billing\n\n## Scenarios\n\n### ${id} — The next invoice\n\n${text}\n`,
  )
  t.equal(
    project.read(JS_TEST),
    saved(`test('same', () => {})\n// verifies: ${id}\ntest('same', () => {\n  run()\n})\n`),
  )
  t.equal(run().json.status, 'unchanged')
  t.strictSame(await errors(), [])

  await add('billing', 'Numbered', { statement: 'Billing SHALL count. It starts at 1.' })
  const at = '2030-01-02T03:04:05.000Z'
  project.write({
    '.concorde/cache/proof.json': { [id]: [{ status: 'proved', at, worktree: '/w' }] },
  })
  t.match((await show(id)).promises, [
    { text, tests: [{ path: JS_TEST, line: 2 }], last_result: { status: 'proved', at } },
  ])
  t.match(
    project.concorde(['promise', 'show', JS_TEST, '--format', 'text']).stdout,
    /declares 1 promise.*Last result: proved, on 2030-01-02 03:04 UTC, in the worktree \/w \(stale: .*\)\n$/s,
  )
  for (const subject of [
    'src/billing/a.js',
    'src/billing',
    'specs/billing/promises.md',
    'billing',
  ]) {
    const ids = (await show(subject)).promises.map((promise) => promise.id)
    t.strictSame(ids, ['req.billing.numbered', id], subject)
  }
  const { error } = await project.invoke('promise show', {
    subject: 'scenario.billing.next-invoice',
  })
  t.match(
    JSON.stringify(error),
    /unknown_promise.*Did you mean scenario.billing.the-next-invoice\?/,
  )
})

t.test('a promise joins those of its kind, in a file that keeps its line ends', async (t) => {
  const input = saved('Scenario: Überweisung\n  when money\n    comes\n- **Then** it is booked\n')
  const args = [
    'promise',
    'add',
    'module.ledger',
    '--file',
    '-',
    '--test',
    `${PY_TEST}::TestB::test_b`,
  ]
  const id = 'scenario.ledger.uberweisung'
  t.equal(project.concorde(args, { input }).json.result.verifies, `# verifies: ${id}`)
  await add('src/ledger', 'Sums', { statement: 'It SHALL add.', id: 'adds' })
  t.equal(
    project.read(LEDGER),
    saved(
      '# Promises\n\n## Requirements\n\n### req.ledger.adds — Sums\n\nIt SHALL add.\n\n' +
        `## Scenarios\n\n${OLD}\n### ${id} — Überweisung\n\n` +
        '- WHEN money comes\n- THEN it is booked\n\n## Notes\n\nNone.',
    ),
  )
  t.match((await show(PY_TEST)).promises, [{ id, tests: [{ name: 'TestB.test_b' }] }])
  t.strictSame(await errors(), [])
})

t.test('a refusal names its cause and changes nothing', async (t) => {
  const scenario = steps('a', 'b')
  for (const [code, module, title, flags] of [
    ['invalid_promise', 'billing', 'A', { statement: 'It counts.' }],
    ['invalid_promise', 'billing', 'A', { when: 'a' }],
    ['invalid_command', 'billing', 'A', { ...scenario, statement: 'It SHALL count.' }],
    ['invalid_id', 'billing', 'A', { ...scenario, id: 'req.billing.a' }],
    ['id_taken', 'billing', 'A', { ...scenario, id: 'scenario.ledger.old' }],
    ['title_taken', 'ledger', 'old', scenario],
    ['title_taken', 'ledger', 'Code', scenario],
    ['unknown_module', 'biling', 'A', scenario],
    ['module_needed', 'src', 'A', scenario],
    ['unmarkable_test', 'billing', 'A', { ...scenario, test: `${JS_TEST}:40` }],
    ['invalid_path', 'billing', 'A', { ...scenario, document: LEDGER }],
  ]) {
    t.equal((await add(module, title, flags)).error?.code, code)
  }
  t.equal(project.status(), '')
})

t.test("a user's words stay text", async (t) => {
  const markdown = markdownIt({ html: true })
  for (const text of [
    '<!-- a <b>c</b> [d](#req.e) ![f](g) &amp; *h* __init__ ~~i~~ a\\*b `',
    '# a {#b} #',
    '1. snake_case',
    '- a',
    '> a',
    'scenario.name',
    '```',
  ]) {
    const plain = markdown.utils.escapeHtml(text)
    const { result } = await add('billing', text, { statement: `It SHALL.\n\n${text}` })
    t.equal(markdown.render(result.text), `<p>It SHALL.</p>\n<p>${plain}</p>\n`)
    t.equal((await show(result.id)).promises[0].title, text)
  }
  const { result } = await add('billing', 'Spans', steps('a_b runs', '`*c*` is <d>'))
  t.equal(result.text, '- WHEN a_b runs\n- THEN `*c*` is \\<d>')
  t.strictSame(await errors(), [])
})
